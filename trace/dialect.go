package trace

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
)

// Dialect is a generation of the trace format.
type Dialect uint8

// The dialects. No file says which one it uses.
const (
	Detect      Dialect = iota // in Options: work it out from the lines
	Current                    // SimGrid 3.29 and later
	EarlyTagged                // 3.20 to 3.28
	Untagged                   // up to 3.19
)

var dialectNames = []string{"auto", "current", "early-tagged", "untagged"}

func (d Dialect) String() string { return dialectNames[d] }

// MarshalText gives the dialect's name.
func (d Dialect) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// ParseDialect reads a dialect's name.
func ParseDialect(name string) (Dialect, error) {
	name = strings.ToLower(name)
	if name == "early" {
		return EarlyTagged, nil
	}
	if i := slices.Index(dialectNames, name); i >= 0 {
		return Dialect(i), nil
	}
	return Detect, fmt.Errorf("unknown dialect %q: use current, early-tagged or untagged", name)
}

// Generation is the way in which the dialect's recorders write counts and types.
func (d Dialect) Generation() datatype.Generation {
	switch d {
	case Untagged:
		return datatype.Until319
	case EarlyTagged:
		return datatype.From320To328
	}
	return datatype.Since329
}

// A unixTime is the moment of a recording, from its file names, or 0 if they do not tell.
type unixTime int64

// No recording is older than the release that made it.
const (
	release315 unixTime = 1490140800
	release318 unixTime = 1514073600
	release320 unixTime = 1529798400
	release327 unixTime = 1616976000
	release328 unixTime = 1626220800
	release329 unixTime = 1633641471
)

var recordedName = regexp.MustCompile(`^((\d{9,10})\.\d+)_rank-\d+\.txt`)

// sixDecimals finds a number that later releases, which write six significant digits, cannot have written.
var sixDecimals = regexp.MustCompile(` (0\.000000|[1-9]\d*\.\d{6})\s`)

func timeInName(path string) unixTime {
	match := recordedName.FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return 0
	}
	seconds, _ := strconv.ParseInt(match[2], 10, 64)
	return unixTime(seconds)
}

// A sign is something in a line that says how the whole trace must be read.
type sign uint16

const (
	signTagged        sign = 1 << iota // fields that only the tagged dialects have
	signUntagged                       // fields that only the untagged dialect has
	signEitherMessage                  // a message that is valid with and without a tag
	signNewName
	signOldName
	signEarly         // only 3.20 to 3.28 write this
	signLateUntagged  // no release before 3.18 writes this
	signUndefinedPeer // no tagged release before 3.30 writes this
	signRecorded      // people do not type this
	signUntypedSend   // a send that lacks its type field
	signTypedSend
	signShortReceive // a receive that may lack its source
	signDoubles      // an init with a field, which makes double the default type
	signListed       // a line whose reading depends on the number of ranks
	signDoubtful     // a collective that may fit several styles
	signUnpaired     // a wait or test whose request takes the rank's other lines to find
)

// noteSigns looks at the line without assuming any dialect.
func (p *lineParser) noteSigns(k Kind) {
	n := len(p.fields)
	if s := &syntaxes[k]; len(s.oldName) > 1 && string(p.name) == s.oldName {
		p.signs |= signOldName
	} else if s.oldName != "" && string(p.name) == s.name {
		p.signs |= signNewName
	}
	switch {
	case k == Init && n > 0:
		p.signs |= signDoubles
	case k == Start, k == Wait && n >= 3, k == Test && n >= 3, k.IsOneSided() && n >= 4:
		p.signs |= signTagged
	case k == Wait && n == 0:
		p.signs |= signUntagged
	case k == Waitall && n > 0, k == WaitAny, k == SendRecv, k >= Put:
		p.signs |= signLateUntagged
	case k.Blocking() == Scan || k.Blocking() == Exscan:
		if n == 4 && string(p.fields[0]) == "-1" {
			p.signs |= signEarly | signRecorded
		}
	case k == Bcast, k == Reduce, k == Allreduce:
		if p.trailing > 0 {
			p.signs |= signRecorded
		}
	case k.IsPointToPoint() && k != IsendRecv:
		p.noteMessageSigns(k, n)
	}
}

func (p *lineParser) noteMessageSigns(k Kind, n int) {
	switch {
	case n < 3:
		p.signs |= signUntagged
	case n == 3 && isOldType(p.fields[2]):
		p.signs |= signEitherMessage
	default:
		p.signs |= signTagged
	}
	typed := n >= 4 || p.reading.dialect == Untagged && (n == 3 || p.trailing > 0)
	switch receives := k == Recv || k == Irecv; {
	case receives && !typed:
		p.signs |= signShortReceive
	case receives:
	case typed:
		p.signs |= signTypedSend
	default:
		p.signs |= signUntypedSend
	}
}

// evidence sums up the signs of all lines.
type evidence struct {
	signs            sign
	tagged, untagged int  // lines whose fields fit only that
	doubles          bool // what the init of the highest rank says, since it runs last
	lastInit         Rank
}

func (e *evidence) add(s sign) {
	e.signs |= s
	e.tagged += int(s & signTagged) // without a branch, since it runs for every line
	e.untagged += int(s&signUntagged) / int(signUntagged)
}

func (e *evidence) has(s sign) bool { return e.signs&s != 0 }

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
	r.recorded = r.time != 0 || r.shiftedKeys || e.has(signRecorded|signUndefinedPeer)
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
