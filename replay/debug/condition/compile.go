package condition

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"rankstep/datatype"
	"rankstep/trace"
)

// sort is what a value stands for. All values are held as floats.
type sort uint8

const (
	number sort = iota
	size
	duration
	action
	typeName
	communicator
	envelope // a peer or a tag, which is negative for a wildcard
)

func (s sort) String() string {
	return [...]string{"a number", "a size", "a time", "an action", "a datatype", "a communicator", "a number"}[s]
}

// goesWith reports whether two sorts can be compared. A bare number may be bytes, seconds or a type id.
func (s sort) goesWith(t sort) bool {
	if s == action || t == action || s == communicator || t == communicator {
		return s == t
	}
	return s == t || s == number || t == number || s == envelope || t == envelope
}

type operand struct {
	sort  sort
	value func(*Subject) float64
}

// numeric is the operand for order and arithmetic, in which a wildcard has no place.
func (o operand) numeric() operand {
	if o.sort != envelope {
		return o
	}
	return operand{number, func(s *Subject) float64 {
		if value := o.value(s); value >= 0 {
			return value
		}
		return absent
	}}
}

func constant(s sort, value float64) operand {
	return operand{s, func(*Subject) float64 { return value }}
}

type test = func(*Subject) bool

type compiler struct {
	trace      *trace.Trace
	text       string
	quantities map[int]operand // by offset
}

func (c *compiler) mistake(offset int, format string, args ...any) error {
	return &Error{Text: c.text, Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Each of these is false if an operand is absent.
var comparisons = map[string]func(a, b float64) bool{
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a < b || a > b },
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
}

var arithmetic = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"%": math.Mod,
}

// test compiles a node that is true or false.
func (c *compiler) test(node ast.Node) (test, error) {
	switch n := node.(type) {
	case *ast.BoolNode:
		return func(*Subject) bool { return n.Value }, nil
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			inner, err := c.test(n.Node)
			return func(s *Subject) bool { return !inner(s) }, err
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "&&", "and", "||", "or":
			return c.logic(n)
		case "in":
			return c.membership(n)
		}
		if comparisons[n.Operator] != nil {
			return c.compare(n.Left, n.Operator, n.Right)
		}
	}
	if _, err := c.operand(node); err != nil {
		return nil, err
	}
	return nil, c.mistake(node.Location().From, "expected a comparison, such as rank == 3")
}

func (c *compiler) logic(n *ast.BinaryNode) (test, error) {
	left, err := c.test(n.Left)
	if err != nil {
		return nil, err
	}
	right, err := c.test(n.Right)
	if n.Operator == "&&" || n.Operator == "and" {
		return func(s *Subject) bool { return left(s) && right(s) }, err
	}
	return func(s *Subject) bool { return left(s) || right(s) }, err
}

func (c *compiler) compare(left ast.Node, operator string, right ast.Node) (test, error) {
	if operator == "==" || operator == "!=" {
		if holds, err := c.byName(left, right, operator == "=="); holds != nil || err != nil {
			return holds, err
		}
		if holds, err := c.byName(right, left, operator == "=="); holds != nil || err != nil {
			return holds, err
		}
	}
	a, b, err := c.pair(left, right)
	if err != nil {
		return nil, err
	}
	if !a.sort.goesWith(b.sort) {
		return nil, c.mistake(right.Location().From, "cannot compare %v with %v", a.sort, b.sort)
	}
	if operator != "==" && operator != "!=" {
		a, b = a.numeric(), b.numeric()
	}
	holds := comparisons[operator]
	return func(s *Subject) bool { return holds(a.value(s), b.value(s)) }, nil
}

// membership compiles "x in 0..7" and "x in [1, 3]".
func (c *compiler) membership(n *ast.BinaryNode) (test, error) {
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		return c.logic(&ast.BinaryNode{
			Operator: "&&",
			Left:     &ast.BinaryNode{Operator: ">=", Left: n.Left, Right: span.Left},
			Right:    &ast.BinaryNode{Operator: "<=", Left: n.Left, Right: span.Right},
		})
	}
	list, ok := n.Right.(*ast.ArrayNode)
	if !ok {
		return nil, c.mistake(n.Right.Location().From, "expected a range such as 0..7 or a list such as [1, 3]")
	}
	tests := make([]test, len(list.Nodes))
	for i, item := range list.Nodes {
		var err error
		tests[i], err = c.compare(n.Left, "==", item)
		if err != nil {
			return nil, err
		}
	}
	return func(s *Subject) bool { return slices.ContainsFunc(tests, func(t test) bool { return t(s) }) }, nil
}

func (c *compiler) pair(left, right ast.Node) (a, b operand, err error) {
	a, err = c.operand(left)
	if err == nil {
		b, err = c.operand(right)
	}
	return a, b, err
}

// operand compiles a node that has a value.
func (c *compiler) operand(node ast.Node) (operand, error) {
	offset := node.Location().From
	switch n := node.(type) {
	case *ast.IntegerNode:
		if quantity, ok := c.quantities[offset]; ok {
			return quantity, nil
		}
		return constant(number, float64(n.Value)), nil
	case *ast.FloatNode:
		return constant(number, n.Value), nil
	case *ast.IdentifierNode:
		return c.name(n.Value, offset)
	case *ast.StringNode:
		return c.name(n.Value, offset)
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			const advice = "%q needs parentheses around its comparison: %[1]s (rank == 0)"
			return operand{}, c.mistake(offset, advice, n.Operator)
		}
		if n.Operator == "-" {
			inner, err := c.operand(n.Node)
			return operand{inner.sort, func(s *Subject) float64 { return -inner.value(s) }}, err
		}
	case *ast.BinaryNode:
		if apply := arithmetic[n.Operator]; apply != nil {
			a, b, err := c.pair(n.Left, n.Right)
			divisor, literal := n.Right.(*ast.IntegerNode)
			if err == nil && literal && strings.Contains("/%", n.Operator) && b.value(nil) == 0 {
				err = c.mistake(divisor.Location().From, "division by zero")
			}
			a, b = a.numeric(), b.numeric()
			return operand{number, func(s *Subject) float64 { return apply(a.value(s), b.value(s)) }}, err
		}
	}
	return operand{}, c.mistake(offset, "expected a field, a number or a name")
}

func (c *compiler) name(name string, offset int) (operand, error) {
	var known []string
	for _, field := range Fields {
		if strings.EqualFold(field.Name, name) {
			return operand{field.sort, field.value}, nil
		}
		known = append(known, field.Name)
	}
	if kind, ok := trace.ParseKind(name); ok {
		return constant(action, float64(kind)), nil
	}
	if id, ok := datatype.Lookup(name); ok {
		return constant(typeName, float64(id)), nil
	}
	switch strings.TrimPrefix(strings.ToLower(name), "mpi_") {
	case "any_source":
		return constant(number, float64(trace.AnySource)), nil
	case "any_tag":
		return constant(number, float64(trace.AnyTag)), nil
	case "derived":
		return constant(typeName, float64(datatype.Derived)), nil
	}
	return operand{}, c.mistake(offset, "unknown name %q; the fields are %s", name, strings.Join(known, ", "))
}
