package simgrid

import (
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// parseOptions are the choices that must be made before a line can be understood.
// Loading starts from a guess, and reads again if the lines call for another.
type parseOptions struct {
	dialect     syntax.Dialect
	defaultType datatype.ID
	world       int // the number of ranks, or 0 if that is not known yet
	styles      [trace.Kinds]style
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
func (r *parseOptions) since(release unixTime) bool { return r.time >= release }

func (r *parseOptions) before(release unixTime) bool { return r.time != 0 && r.time < release }

func (r *parseOptions) alltoallvInBytes() bool {
	return r.dialect == syntax.EarlyTagged || r.dialect == syntax.Untagged && (r.late || r.since(release315))
}

// units is the size of one counted item of each type.
func (r *parseOptions) units() (units trace.Units) {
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
func (r *parseOptions) isUntagged(e *evidence) bool {
	switch {
	case e.tagged+e.untagged > 0:
		return e.untagged > e.tagged || e.untagged == e.tagged && e.has(hintOldName) && !e.has(hintNewName)
	case e.has(hintOldName | hintNewName):
		return !e.has(hintNewName)
	}
	// Later recorders write four fields in every message.
	return r.before(release320) || r.time != 0 && e.has(hintEitherMessage)
}

// undecidable reports whether nothing tells if the trace's messages have tags.
func (r *parseOptions) undecidable(e *evidence) bool {
	return e.tagged+e.untagged == 0 && e.has(hintEitherMessage) && !e.has(hintOldName|hintNewName) && r.time == 0
}

// revised gives the options that the evidence calls for. A dialect other than Detect is kept.
func (r parseOptions) revised(e *evidence, forced syntax.Dialect) parseOptions {
	was := r
	early := r.shiftedKeys || e.has(hintEarly) || r.before(release329) ||
		r.dialect == syntax.EarlyTagged && slices.Contains(r.styles[:], withUnit)
	switch {
	case forced != syntax.Detect:
		r.dialect = forced
	case r.isUntagged(e):
		r.dialect = syntax.Untagged
	case early && (r.shiftedKeys || !e.has(hintUndefinedPeer)):
		r.dialect = syntax.EarlyTagged
	default:
		r.dialect = syntax.Current
	}
	r.defaultType = datatype.Byte
	if e.doubles {
		r.defaultType = datatype.Double
	}
	r.recorded = r.time != 0 || r.shiftedKeys || e.has(hintRecorded)
	r.late = r.dialect == syntax.Untagged && !r.declared &&
		(e.has(hintLateUntagged) || r.since(release318) && !r.sixDecimals || was.late)
	r.typedSends = r.dialect != syntax.Current &&
		e.has(hintShortReceive) && e.has(hintTypedSend) && !e.has(hintUntypedSend)
	r.oldTypeIDs = r.dialect == syntax.EarlyTagged && r.before(release327)
	if r.dialect != was.dialect || r.late != was.late {
		r.resetStyles()
	}
	return r
}

// resetStyles expects each collective to be written as the dialect's recorder writes it.
func (r *parseOptions) resetStyles() {
	for k := range trace.Kind(trace.Kinds) {
		r.styles[k] = asRecorded
		if l := syntax.StrayLayout(k); l != nil && l.Lists > 0 && (r.dialect == syntax.EarlyTagged || r.late) {
			r.styles[k] = withUnit
		}
	}
}

// readsLike reports whether two sets of options give the same actions for lines with this evidence.
func (r *parseOptions) readsLike(o *parseOptions, e *evidence) bool {
	return r.dialect == o.dialect && r.defaultType == o.defaultType && r.styles == o.styles && r.late == o.late &&
		r.shiftedKeys == o.shiftedKeys && r.typedSends == o.typedSends && r.oldTypeIDs == o.oldTypeIDs &&
		(r.recorded == o.recorded || r.dialect == syntax.Current || r.dialect == syntax.Untagged && !r.typedSends) &&
		(r.world == o.world || !e.has(hintListed))
}
