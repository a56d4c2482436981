package simgrid

import (
	"bytes"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
)

// choose finds the layout that the line follows, and fills the action from it.
func (p *lineParser) choose(k trace.Kind) bool {
	r, n, l := p.options, len(p.fields), syntax.LayoutOf(k, p.options.dialect)
	if l.Lists > 0 {
		return p.chooseListed(k, l) && p.checkSizes()
	}
	switch k.Blocking() {
	case trace.Recv, trace.Irecv:
		if lost := p.withoutSource(); lost != nil && p.fill(lost, 0) {
			p.action.Recv.Peer = trace.AnySource
			p.assumed.add(trace.AssumedMissingSource)
			return p.checkSizes()
		}
	case trace.Test:
		if n == 0 {
			l = syntax.BareLayout
		}
	case trace.Scan, trace.Exscan:
		if r.dialect == syntax.EarlyTagged && n == 3 {
			l = syntax.StrayLayout(k)
		} else if r.dialect == syntax.EarlyTagged && n == 4 {
			l = syntax.LateScanLayout
		}
	case trace.Gather, trace.Scatter:
		if n == 4 && r.dialect != syntax.Untagged {
			p.hints |= hintDoubtful
			if r.styles[k] == asRecorded && p.fillWithoutRoom(syntax.RootedWithoutRoom) {
				return p.checkSizes()
			}
		}
	case trace.Allgather, trace.Alltoall:
		if n == 3 && r.dialect != syntax.Untagged && isZero(p.fields[0]) && p.fillWithoutRoom(syntax.AllWithoutRoom) {
			return p.checkSizes()
		}
	}
	return p.fill(l, 0) && p.checkSizes()
}

func (p *lineParser) fillWithoutRoom(l *syntax.Layout) bool {
	if !p.fill(l, 0) {
		return false
	}
	p.assumed.add(trace.AssumedZeroCount)
	p.quirks.add(quirk.MissingCount)
	return true
}

// withoutSource is the layout of a receive from any source as 3.18 to 3.21 recorded it,
// if this line is one.
func (p *lineParser) withoutSource() *syntax.Layout {
	n := len(p.fields)
	switch r := p.options; {
	case r.dialect == syntax.Untagged && n == 1 && p.trailing > 0:
		return syntax.UntaggedWithoutSource
	case !r.typedSends:
	case r.dialect == syntax.EarlyTagged && n == 3:
		return syntax.TaggedWithoutSource
	case r.dialect == syntax.Untagged && n == 2 && p.trailing == 0 && isOldType(p.fields[1]):
		// A person who types a source and a small count means those.
		p.hints |= hintListed
		if first, _ := syntax.ParseDigits(p.fields[0]); r.recorded || first >= int64(r.world) {
			return syntax.UntaggedWithoutSource
		}
	}
	return nil
}

func isOldType(field []byte) bool {
	id, ok := syntax.ParseDigits(field)
	return ok && int64(datatype.Derived) <= id && id <= int64(datatype.Byte)
}

// checkSizes refuses a side whose size in bytes is past the limit.
func (p *lineParser) checkSizes() bool {
	for _, s := range [...]*trace.Side{&p.action.Send, &p.action.Recv} {
		if float64(s.Count)*float64(p.units.Of(s.Type)) > trace.MaxBytes {
			return p.fail("count", "a size of at most 4 TiB", bytes.TrimSpace(p.text[len(p.name):]))
		}
	}
	return true
}
