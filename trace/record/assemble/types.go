package assemble

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/trace/full"
	"rankstep/trace/full/write"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// A dataType is a predefined type, or all derived ones that were made in the same way.
type dataType struct {
	label
	id     datatype.ID // that of a derived type is set when it is declared
	size   datatype.Bytes
	recipe *recipe // nil if it is predefined
	opaque bool    // its expression has the right size and bounds, but not the type map
}

// A recipe is how a derived type was made, and what MPI said of it.
type recipe struct {
	// format is the expression, with a %s for each part. It is "" if no expression can say how.
	format             string
	parts              []*dataType
	lowerBound, extent datatype.Bytes
}

type typeHandle struct {
	*dataType
	freed bool
}

func (t typeHandle) isLive() bool { return t.dataType != nil && !t.freed }

// typeArguments has the constructors that an expression can hold, with their arguments before the type.
var typeArguments = map[string][]mpi.Role{
	"contiguous":     {mpi.Count},
	"vector":         {mpi.Count, mpi.SendCount, mpi.Stride},
	"hvector":        {mpi.Count, mpi.SendCount, mpi.ByteStride},
	"indexed":        {mpi.Lengths, mpi.Starts},
	"hindexed":       {mpi.Lengths, mpi.SendByteDispls},
	"indexed_block":  {mpi.SendCount, mpi.Starts},
	"hindexed_block": {mpi.SendCount, mpi.SendByteDispls},
	"struct":         {mpi.Lengths, mpi.SendByteDispls, mpi.SendTypes},
	"subarray":       {mpi.Sizes, mpi.Lengths, mpi.Starts, mpi.Order},
	"resized":        {mpi.LowerBound, mpi.Extent},
	"dup":            {},
}

func (h *handles) makeType(f *function, c *journal.Call) {
	made := c.List(mpi.NewType)
	if len(made) < 4 || made[0] == h.typeNull {
		return
	}
	handle, size := made[0], datatype.Bytes(max(made[1], 0))
	if t := h.types[handle]; t.isLive() && t.recipe == nil {
		return // MPI_Type_match_size gives a predefined type
	}
	constructor := strings.TrimPrefix(strings.TrimPrefix(f.Name, "Type_"), "create_")
	r := &recipe{lowerBound: datatype.Bytes(made[2]), extent: datatype.Bytes(made[3])}
	r.format, r.parts = h.expression(constructor, f, c)
	h.types[handle] = typeHandle{dataType: h.objects.findType(constructor, size, r)}
}

// expression is the format and the parts of a recipe.
func (h *handles) expression(constructor string, f *function, c *journal.Call) (string, []*dataType) {
	roles, expressible := typeArguments[constructor]
	if !expressible {
		return "", nil
	}
	var arguments []string
	for _, role := range roles {
		arguments = append(arguments, h.typeArgument(c, role))
	}
	partHandles := c.List(mpi.SendTypes)
	if f.roles[mpi.Type] {
		arguments, partHandles = append(arguments, "%s"), []int64{c.Number(mpi.Type)}
	}
	var parts []*dataType
	for _, handle := range partHandles {
		if !h.types[handle].isLive() {
			return "", nil
		}
		parts = append(parts, h.types[handle].dataType)
	}
	return constructor + "(" + strings.Join(arguments, ",") + ")", parts
}

func (h *handles) typeArgument(c *journal.Call, role mpi.Role) string {
	switch {
	case role == mpi.Order && c.Number(role) == h.orderC:
		return "c"
	case role == mpi.Order:
		return "fortran"
	case role.Shape() == mpi.Number:
		return strconv.FormatInt(c.Number(role), 10)
	}
	items := make([]string, len(c.List(role)))
	for i, n := range c.List(role) {
		items[i] = "%s"
		if role != mpi.SendTypes {
			items[i] = strconv.FormatInt(n, 10)
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}

// findType finds or adds a derived type. It returns nil if the trace has no room for it.
func (o *objects) findType(constructor string, size datatype.Bytes, r *recipe) *dataType {
	key := fmt.Appendf(nil, "%s %d %d %d", r.format, size, r.lowerBound, r.extent)
	for _, part := range r.parts {
		if part.recipe == nil {
			key = fmt.Appendf(key, " %d", part.id)
		} else {
			key = fmt.Appendf(key, " %p", part)
		}
	}
	if t := o.typesByKey[string(key)]; t != nil || o.declared || len(o.types) == full.MaxTypes {
		return t
	}
	stem := strings.Replace(constructor, "dup", "copy", 1)
	o.stems[stem]++
	t := &dataType{label: label{name: fmt.Sprint(stem, o.stems[stem])}, size: size, recipe: r}
	o.types, o.typesByKey[string(key)] = append(o.types, t), t
	return t
}

func isReservedTypeName(name string) bool {
	_, predefined := datatype.Lookup(name)
	word := strings.TrimPrefix(strings.ToLower(name), "mpi_")
	_, constructor := typeArguments[word]
	return predefined || constructor ||
		slices.Contains([]string{"darray", "null", "unknown", "inplace", "stopped"}, word)
}

func (o *objects) declareTypes(lines []byte) []byte {
	var labels []*label
	for _, t := range o.types {
		labels = append(labels, &t.label)
	}
	distinguish(labels, "_", isReservedTypeName)
	for _, t := range o.types {
		expression, described := o.faithfulExpression(t)
		declared, _ := o.table.Declare(t.name, expression) // it has been parsed before
		t.id = declared.ID()
		t.opaque = !described ||
			slices.ContainsFunc(t.recipe.parts, func(part *dataType) bool { return part.opaque })
		lines = write.AppendType(lines, t.name, expression)
	}
	return lines
}

// faithfulExpression is the most telling expression that has the size and the bounds which MPI gave a type.
// Described is false if it has nothing else of the type.
func (o *objects) faithfulExpression(t *dataType) (expression string, described bool) {
	r := t.recipe
	names := make([]any, len(r.parts))
	for i, part := range r.parts {
		names[i] = part.name
	}
	bounds := datatype.Span{Start: r.lowerBound, End: r.lowerBound + r.extent}
	plain := fmt.Sprintf("contiguous(%d,byte)", t.size)
	for i, inner := range []string{fmt.Sprintf(r.format, names...), plain} {
		for _, expression := range []string{inner, fmt.Sprintf("resized(%d,%d,%s)", r.lowerBound, r.extent, inner)} {
			parsed, err := o.table.Parse(expression)
			if err == nil && parsed.Size() == t.size && parsed.Bounds() == bounds {
				return expression, i == 0
			}
		}
	}
	return plain, false
}

// Types has the declared types.
func (o *objects) Types() *datatype.Table { return &o.table }
