package full

import (
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
)

const (
	memoryKeys keySet = 1<<keySize | 1<<keyDispUnit
	targetKeys keySet = 1<<keyTargetDisp | 1<<keyTargetCount | 1<<keyTargetType
)

// windowKeysOf has the arguments that only one-sided calls have.
func windowKeysOf(k trace.Kind) keySet {
	grouped := k == trace.WinPost || k == trace.WinStart
	return when(k.UsesWindow(), 1<<keyWin) |
		when(k == trace.WinCreate, memoryKeys|1<<keyBase|1<<keyDynamic) |
		when(k.IsOneSided(), targetKeys) |
		when(k.NamesTarget(), 1<<keyTarget|1<<keyRaw) |
		when(k == trace.WinLock, 1<<keyLock) |
		when(grouped, 1<<keyGroup) |
		when(grouped || k == trace.WinFence || k == trace.WinLock || k == trace.WinLockAll, 1<<keyAssert)
}

// readWindowArgument reads one of those.
func (p *parser) readWindowArgument(k key, value []byte) {
	r, field := &p.details.RMA, k.String()
	switch k {
	case keySize:
		r.Memory.Known, r.Memory.Size = p.together(memoryKeys), datatype.Bytes(p.number(field, value, -1<<62, 1<<62))
	case keyDispUnit:
		r.Memory.Known, r.Memory.DispUnit = p.together(memoryKeys), datatype.Bytes(p.whole(field, value))
	case keyBase:
		if string(value) == "null" {
			p.reject(field, value)
			return
		}
		digits, isHex := strings.CutPrefix(string(value), "0x")
		base, err := strconv.ParseUint(digits, 16, 64)
		if !isHex || err != nil {
			p.failKey(k, "an address such as 0x7f00", "")
		}
		r.Memory.Base = int64(base)
	case keyDynamic:
		r.Memory.Dynamic = true
	case keyTargetDisp:
		r.Target.Known, r.Target.Disp = p.together(targetKeys), p.number(field, value, -1<<62, 1<<62)
	case keyTargetCount:
		r.Target.Known, r.Target.Count = p.together(targetKeys), p.count(field, value)
	case keyTargetType:
		target := trace.Side{Count: r.Target.Count}
		p.setType(&target, typeWord{k, value}, false)
		r.Target.Known, r.Target.Type = p.together(targetKeys), target.Type
	case keyTarget:
		r.HasPeer, r.Peer = true, p.peer(field, value)
		if r.Peer == trace.AnySource {
			p.failKey(k, "a world rank or null", "")
		}
	case keyLock:
		r.Exclusive = string(value) == "exclusive"
		if string(value) == "unknown" {
			p.reject(field, value)
		} else if !r.Exclusive && string(value) != "shared" {
			p.failKey(k, "shared, exclusive or unknown", "")
		}
	case keyGroup:
		p.readGroup()
	case keyAssert:
		for _, item := range p.items(k) {
			if bit := slices.Index(trace.AssertNames[:], string(item)); bit >= 0 {
				r.Asserts |= 1 << bit
			} else {
				p.fail(field, "some of "+strings.Join(trace.AssertNames[:], ", "), item, "")
			}
		}
	}
}

// together reports whether the line has all of some keys, and fails if not.
func (p *parser) together(keys keySet) bool {
	missing := keys &^ p.given
	if missing != 0 {
		name := missing.first().String()
		p.fail(name, name+"= beside "+(keys&p.given).first().String()+"=", nil, "")
	}
	return missing == 0
}

func (p *parser) readGroup() {
	r := &p.details.RMA
	r.HasGroup = true
	if string(p.values[keyGroup]) == "empty" {
		return
	}
	r.Group = p.neighbours(keyGroup)
	distinct := slices.Compact(slices.Sorted(slices.Values(r.Group)))
	if len(distinct) < len(r.Group) || slices.Contains(distinct, trace.NullPeer) {
		p.failKey(keyGroup, "world ranks, each once, or empty", "")
	}
}
