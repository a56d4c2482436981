package trace

import (
	"slices"

	"rankstep/datatype"
)

// A reading is every choice that must be made before a line can be understood.
// Loading starts from a guess, and reads again if the lines call for another.
type reading struct {
	dialect     Dialect
	defaultType datatype.ID
	world       int // the number of ranks, or 0 if that is not known yet
	styles      [Kinds]style
	shiftedKeys bool // waits name ranks by process id
	typedSends  bool // so a receive with one field fewer lacks its source, not its type
	oldTypeIDs  bool
	recorded    bool // by SimGrid, as opposed to typed or generated
	late        bool // untagged, from 3.18 or 3.19
	sixDecimals bool // its flops are written as releases up to 3.17 write them
	declared    bool // untagged by its first line, and so written as the replayers expect
	time        unixTime
	skip        []string
	derived     datatype.Bytes
}

// since reports whether the trace may come from this release or a later one, by its date.
func (r *reading) since(release unixTime) bool { return r.time >= release }

func (r *reading) before(release unixTime) bool { return r.time != 0 && r.time < release }

func (r *reading) alltoallvInBytes() bool {
	return r.dialect == EarlyTagged || r.dialect == Untagged && (r.late || r.since(release315))
}

// units is the size of one counted item of each type.
func (r *reading) units() (units [64]datatype.Bytes) {
	for id := datatype.Derived; id <= datatype.MaxID; id++ {
		switch {
		case r.dialect.Generation().CountsBytes(id):
			units[id+1] = 1
		case id == datatype.Derived:
			units[id+1] = r.derived
		default:
			units[id+1] = id.Size()
		}
	}
	return units
}

// isUntagged weighs the evidence. Fields count for more than names, which people spell
// as they like, and the majority wins, so that one mistyped line is reported as such.
func (r *reading) isUntagged(e *evidence) bool {
	switch {
	case e.tagged+e.untagged > 0:
		return e.untagged > e.tagged || e.untagged == e.tagged && e.has(signOldName) && !e.has(signNewName)
	case e.has(signOldName | signNewName):
		return !e.has(signNewName)
	}
	// Later recorders write four fields in every message.
	return r.before(release320) || r.time != 0 && e.has(signEitherMessage)
}

// undecidable reports whether nothing tells if the trace's messages have tags.
func (r *reading) undecidable(e *evidence) bool {
	return e.tagged+e.untagged == 0 && e.has(signEitherMessage) && !e.has(signOldName|signNewName) && r.time == 0
}

// revised is the reading that the evidence calls for. A dialect other than Detect is kept.
func (r reading) revised(e *evidence, forced Dialect) reading {
	was := r
	early := r.shiftedKeys || e.has(signEarly) || r.dialect == EarlyTagged && slices.Contains(r.styles[:], withUnit) ||
		r.before(release329)
	switch {
	case forced != Detect:
		r.dialect = forced
	case r.isUntagged(e):
		r.dialect = Untagged
	case early && (r.shiftedKeys || !e.has(signUndefinedPeer)):
		r.dialect = EarlyTagged
	default:
		r.dialect = Current
	}
	r.defaultType = datatype.Byte
	if e.doubles {
		r.defaultType = datatype.Double
	}
	r.recorded = r.time != 0 || r.shiftedKeys || e.has(signRecorded)
	r.late = r.dialect == Untagged && !r.declared && (e.has(signLateUntagged) || r.since(release318) && !r.sixDecimals || was.late)
	r.typedSends = r.dialect != Current && e.has(signShortReceive) && e.has(signTypedSend) && !e.has(signUntypedSend)
	r.oldTypeIDs = r.dialect == EarlyTagged && r.before(release327)
	if r.dialect != was.dialect || r.late != was.late {
		r.resetStyles()
	}
	return r
}

// resetStyles expects each collective to be written as the dialect's recorder writes it.
func (r *reading) resetStyles() {
	for k := range r.styles {
		r.styles[k] = asRecorded
		if l := layouts[k].stray; l != nil && l.lists > 0 && (r.dialect == EarlyTagged || r.late) {
			r.styles[k] = withUnit
		}
	}
}

// readsLike reports whether two readings give the same actions for lines with this evidence.
func (r *reading) readsLike(o *reading, e *evidence) bool {
	return r.dialect == o.dialect && r.defaultType == o.defaultType && r.styles == o.styles && r.late == o.late &&
		r.shiftedKeys == o.shiftedKeys && r.typedSends == o.typedSends && r.oldTypeIDs == o.oldTypeIDs &&
		(r.recorded == o.recorded || r.dialect == Current || r.dialect == Untagged && !r.typedSends) && (r.world == o.world || !e.has(signListed))
}
