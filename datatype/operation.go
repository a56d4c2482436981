package datatype

import "strings"

// Fit is how well a predefined reduction operation suits a predefined type.
type Fit uint8

// The fits.
const (
	Defined     Fit = iota // the standard allows it
	Extension              // the standard does not, but some libraries compute it
	Meaningless            // it has no meaning
)

// A family is a set of the groups into which the standard sorts types for reductions.
type family uint8

const (
	integers family = 1 << iota
	addresses
	reals
	complexes
	logicals
	rawBytes
	characters
	pairs
)

// operands has, for each operation, the groups that the standard allows, and those that libraries add.
var operands = func() map[string][2]family {
	const numbers, small = integers | addresses | reals, characters | rawBytes
	all := map[string][2]family{}
	for names, groups := range map[string][2]family{
		"max min":       {numbers, small | logicals},
		"sum prod":      {numbers | complexes, small | logicals},
		"land lor lxor": {integers | logicals, small | addresses | reals},
		"band bor bxor": {integers | addresses | rawBytes, characters | logicals},
		"maxloc minloc": {pairs, 0},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = groups
		}
	}
	return all
}()

// IsReduction reports whether op, in lower case and without "MPI_", is a predefined operation that combines values.
func IsReduction(op string) bool { return operands[op][0] != 0 }

// FitOf tells how a reduction operation suits the type. Predefined operations are not defined on derived types.
func (id ID) FitOf(op string) Fit {
	if !id.isPredefined() {
		return Extension
	}
	switch groups, own := operands[op], id.family(); {
	case groups[0]&own != 0:
		return Defined
	case groups[1]&own != 0:
		return Extension
	}
	return Meaningless
}

func (id ID) family() family {
	switch name := id.String(); {
	case predefined[id].shape.isPair:
		return pairs
	case id == Byte, id == Packed:
		return rawBytes
	case name == "char", name == "wchar":
		return characters
	case name == "aint", name == "offset", name == "count", name == "ptr":
		return addresses
	case strings.HasSuffix(name, "bool"):
		return logicals
	case strings.Contains(name, "complex"):
		return complexes
	case id == Float, strings.HasSuffix(name, "double"), strings.HasPrefix(name, "real"):
		return reals
	}
	return integers
}
