package condition

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"rankstep/trace"
)

// byName compiles the comparison of a field with the name of an action, a communicator or a declared type.
// It compares names and not ids, so it holds after a reload too. For any other operands the test is nil.
func (c *compiler) byName(field, value ast.Node, equal bool) (test, error) {
	name := nameIn(value)
	if name == "" {
		return nil, nil
	}
	switch strings.ToLower(nameIn(field)) {
	case "action":
		if spelling, ok := trace.ParseSpelling(name); ok {
			return func(s *Subject) bool { return spelling.Covers(s.trace, s.Ref) == equal }, nil
		}
	case "comm":
		if len(c.trace.CommsNamed(name)) == 0 {
			return nil, c.mistake(value.Location().From, "there is no communicator %q; comms lists them", name)
		}
		return func(s *Subject) bool {
			comm := s.comm()
			return comm != nil && (comm.Name() == name) == equal
		}, nil
	case "type":
		if c.trace.Full() && c.trace.Types().Named(name) != nil {
			return func(s *Subject) bool {
				side := s.side()
				return side != nil && (side.TypeName() == name) == equal
			}, nil
		}
	}
	return nil, nil
}

// nameIn is the text of a name, with or without quotes. It is empty for any other node.
func nameIn(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.StringNode:
		return n.Value
	}
	return ""
}
