package simgrid

import (
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// Release 3.28 writes no single count, total or unit that is 0 in a sendRecv or in a
// collective with a list. The other fields tell which are missing, and they are put back
// before a layout is chosen.

var zeroField = []byte("0")

// restoreZeros puts back the fields that release 3.28 may have dropped from the line.
func (p *lineParser) restoreZeros(k trace.Kind) {
	r := p.options
	if r.dialect != syntax.EarlyTagged || !r.recorded || r.before(release328) || len(p.fields) < 3 {
		return
	}
	if syntax.StrayLayout(k) != nil && r.styles[k] != withUnit {
		return // the line is not in that release's style, and is one field shorter anyway
	}
	var places []int
	switch k.Blocking() {
	case trace.SendRecv:
		places = p.droppedFromSendRecv()
	case trace.Gatherv, trace.Scatterv:
		places = p.droppedFromRooted(k.Blocking() == trace.Gatherv)
	case trace.Allgatherv:
		if len(p.fields) == r.world+3 && p.isOwnZero(1) {
			places = []int{0}
		}
	case trace.Alltoallv:
		places = p.droppedTotals()
	default:
		return
	}
	p.ownRank = true
	for _, i := range places {
		p.fields = slices.Insert(p.fields, i, zeroField)
		p.restored = append(p.restored, i)
	}
}

// isOwnZero reports whether the rank's own entry is 0 in the list that starts at this field.
func (p *lineParser) isOwnZero(list int) bool {
	return int(p.rank) < p.options.world && isZero(p.fields[list+int(p.rank)])
}

// droppedFromSendRecv gives the places of the missing counts in "scount dst rcount src stype rtype".
func (p *lineParser) droppedFromSendRecv() []int {
	if len(p.fields) == 4 {
		return []int{0, 2}
	} else if len(p.fields) != 5 {
		return nil
	}
	p.hints |= hintListed
	// The destination is the first field or the second. Where both could be a process id,
	// it is the one that makes the call an exchange or a shift.
	world := int64(p.options.world)
	src, _ := syntax.ParseDigits(p.fields[2])
	likelihood := func(field []byte) int {
		switch dst, _ := syntax.ParseDigits(field); {
		case dst < 1 || dst > world:
			return 0
		case (dst+src-2*int64(p.rank+1))%world == 0:
			return 3
		case dst == src:
			return 2
		}
		return 1
	}
	if likelihood(p.fields[0]) > likelihood(p.fields[1]) {
		return []int{0}
	}
	return []int{2}
}

// droppedFromRooted gives the places of the missing fields in "scount unit rcounts root stype rtype"
// or "unit scounts rcount root stype rtype". Only the root has the list, and only the null type has unit 0.
func (p *lineParser) droppedFromRooted(gathers bool) []int {
	before := len(p.fields) - 3
	root, _ := syntax.ParseDigits(p.fields[before])
	count, unit, ignoredType := 0, 1, p.fields[before+2]
	if !gathers {
		count, unit, ignoredType = 1, 0, p.fields[before+1]
	}
	switch {
	case root == int64(p.rank) && before == p.options.world+1:
		// A root that gathers in place has a count of 0 whatever its entry in the list.
		if gathers {
			return []int{0}
		} else if p.isOwnZero(1) {
			return []int{before}
		}
	case before == 0:
		return []int{0, 1}
	case before == 1 && string(ignoredType) == "-1":
		return []int{unit}
	case before == 1:
		return []int{count}
	}
	return nil
}

// droppedTotals gives the places of the missing totals in "stotal scounts rtotal rcounts stype rtype".
func (p *lineParser) droppedTotals() []int {
	world, counts := p.options.world, p.fields[:len(p.fields)-2]
	switch {
	case world == 0:
	case len(counts) == 2*world && allZero(counts):
		return []int{0, world + 1}
	case len(counts) != 2*world+1:
	case allZero(counts[:world]):
		return []int{0}
	case allZero(counts[world+1:]):
		return []int{world + 1}
	}
	return nil
}

func allZero(fields [][]byte) bool {
	return !slices.ContainsFunc(fields, func(f []byte) bool { return !isZero(f) })
}
