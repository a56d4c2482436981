package trace

import (
	"bytes"

	"rankstep/datatype"
)

// choose finds the layout that the line follows, and fills the action from it.
func (p *lineParser) choose(k Kind) bool {
	r, n, l := p.reading, len(p.fields), k.layout(p.reading.dialect)
	if l.lists > 0 {
		return p.chooseListed(k, l) && p.checkSizes()
	}
	switch k.Blocking() {
	case Recv, Irecv:
		if lost := p.withoutSource(); lost != nil && p.fill(lost, 0) {
			p.action.Recv.Peer = AnySource
			p.assumed.add(AssumedMissingSource)
			return p.checkSizes()
		}
	case Test:
		if n == 0 {
			l = bareLayout
		}
	case Scan, Exscan:
		if r.dialect == EarlyTagged && n == 3 {
			l = layouts[k].stray
		} else if r.dialect == EarlyTagged && n == 4 {
			l = lateScanLayout
		}
	case Gather, Scatter:
		if n == 4 && r.dialect != Untagged {
			p.signs |= signDoubtful
			if r.styles[k] == asRecorded && p.fillWithoutRoom(rootedWithoutRoom) {
				return p.checkSizes()
			}
		}
	case Allgather, Alltoall:
		if n == 3 && r.dialect != Untagged && isZero(p.fields[0]) && p.fillWithoutRoom(allWithoutRoom) {
			return p.checkSizes()
		}
	}
	return p.fill(l, 0) && p.checkSizes()
}

func (p *lineParser) fillWithoutRoom(l *layout) bool {
	if !p.fill(l, 0) {
		return false
	}
	p.assumed.add(AssumedZeroCount)
	p.quirks.add(QuirkMissingCount)
	return true
}

// withoutSource is the layout of a receive from any source as 3.18 to 3.21 recorded it,
// if this line is one.
func (p *lineParser) withoutSource() *layout {
	n := len(p.fields)
	switch r := p.reading; {
	case r.dialect == Untagged && n == 1 && p.trailing > 0:
		return untaggedWithoutSource
	case !r.typedSends:
	case r.dialect == EarlyTagged && n == 3:
		return taggedWithoutSource
	case r.dialect == Untagged && n == 2 && p.trailing == 0 && isOldType(p.fields[1]):
		// A person who types a source and a small count means those.
		p.signs |= signListed
		if first, _ := parseDigits(p.fields[0]); r.recorded || first >= int64(r.world) {
			return untaggedWithoutSource
		}
	}
	return nil
}

func isOldType(field []byte) bool {
	id, ok := parseDigits(field)
	return ok && int64(datatype.Derived) <= id && id <= int64(datatype.Byte)
}

// checkSizes refuses a side whose size in bytes is past the limit.
func (p *lineParser) checkSizes() bool {
	for _, s := range [...]*Side{&p.action.Send, &p.action.Recv} {
		if float64(s.Count)*float64(p.codec.unit(s.Type)) > MaxBytes {
			return p.fail("count", "a size of at most 4 TiB", bytes.TrimSpace(p.text[len(p.name):]))
		}
	}
	return true
}
