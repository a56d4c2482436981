package datatype

import "strings"

// A Table has the derived types that one trace declares. Their ids follow MaxID. The zero value is empty.
type Table struct {
	types  []*Type
	byName map[string]*Type
}

// Parse reads an expression that may use the names of the table's types.
func (t *Table) Parse(expression string) (*Type, error) { return parse(expression, t) }

// Declare adds a type, whose expression may use the names of earlier ones. The name must be new.
func (t *Table) Declare(name, expression string) (*Type, error) {
	parsed, err := t.Parse(expression)
	if err != nil {
		return nil, err
	}
	var b builder
	declared := b.group(single(parsed, 0)) // a duplicate, since the expression may be just another type's name
	declared.id, declared.name = MaxID+1+ID(len(t.types)), name
	declared.expression = strings.Join(strings.Fields(expression), "")
	if t.byName == nil {
		t.byName = map[string]*Type{}
	}
	t.types, t.byName[name] = append(t.types, declared), declared
	return declared, nil
}

// Named is the declared type with this name, or nil.
func (t *Table) Named(name string) *Type { return t.byName[name] }

// All lists the declared types in order. The list must not be changed.
func (t *Table) All() []*Type { return t.types }

// Declared is the type with this id, or nil if the id is not that of a declared type.
func (t *Table) Declared(id ID) *Type {
	if id <= MaxID {
		return nil
	}
	return t.types[id-MaxID-1]
}

// Type is the declared or predefined type with this id, or nil.
func (t *Table) Type(id ID) *Type {
	if id <= MaxID {
		return id.Type()
	}
	return t.Declared(id)
}

// Data is so many bytes of a declared or predefined type.
func (t *Table) Data(bytes Bytes, id ID) Data { return Data{bytes, id, t.Declared(id)} }

// Name is the name of a declared or predefined type.
func (t *Table) Name(id ID) string {
	if declared := t.Declared(id); declared != nil {
		return declared.name
	}
	return id.String()
}
