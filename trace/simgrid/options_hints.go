package simgrid

import (
	"regexp"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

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

// sixDecimals finds a number that later releases, which write six significant digits, cannot have written.
var sixDecimals = regexp.MustCompile(` (0\.000000|[1-9]\d*\.\d{6})\s`)

// A dialectHint is something in a line that says how the whole trace must be read.
type dialectHint uint16

const (
	hintTagged        dialectHint = 1 << iota // fields that only the tagged dialects have
	hintUntagged                              // fields that only the untagged dialect has
	hintEitherMessage                         // a message that is valid with and without a tag
	hintNewName
	hintOldName
	hintEarly         // only 3.20 to 3.28 write this
	hintLateUntagged  // no release before 3.18 writes this
	hintUndefinedPeer // no tagged release before 3.30 writes this
	hintRecorded      // people do not type this
	hintUntypedSend   // a send that lacks its type field
	hintTypedSend
	hintShortReceive // a receive that may lack its source
	hintDoubles      // an init with a field, which makes double the default type
	hintListed       // a line whose reading depends on the number of ranks
	hintDoubtful     // a collective that may fit several styles
	hintUnpaired     // a wait or test whose request takes the rank's other lines to find
)

// noteHints looks at the line without assuming any dialect.
func (p *lineParser) noteHints(k trace.Kind) {
	n := len(p.fields)
	switch oldName := syntax.Name(k, syntax.Untagged); {
	case oldName == k.String():
	case string(p.name) == oldName:
		p.hints |= hintOldName
	case string(p.name) == k.String():
		p.hints |= hintNewName
	}
	switch {
	case k == trace.Init && n > 0:
		p.hints |= hintDoubles
	case k == trace.Start, k == trace.Wait && n >= 3, k == trace.Test && n >= 3, k.IsOneSided() && n >= 4:
		p.hints |= hintTagged
	case k == trace.Wait && n == 0:
		p.hints |= hintUntagged
	case k == trace.Waitall && n > 0, k == trace.WaitAny, k == trace.SendRecv, k >= trace.Put:
		p.hints |= hintLateUntagged
	case k.Blocking() == trace.Scan || k.Blocking() == trace.Exscan:
		if n == 4 && string(p.fields[0]) == "-1" {
			p.hints |= hintEarly | hintRecorded
		}
	case k == trace.Bcast, k == trace.Reduce, k == trace.Allreduce:
		if p.trailing > 0 {
			p.hints |= hintRecorded
		}
	case k.IsPointToPoint() && k != trace.IsendRecv:
		p.noteMessageHints(k, n)
	}
}

func (p *lineParser) noteMessageHints(k trace.Kind, n int) {
	switch {
	case n < 3:
		p.hints |= hintUntagged
	case n == 3 && isOldType(p.fields[2]):
		p.hints |= hintEitherMessage
	default:
		p.hints |= hintTagged
	}
	typed := n >= 4 || p.options.dialect == syntax.Untagged && (n == 3 || p.trailing > 0)
	switch receives := k == trace.Recv || k == trace.Irecv; {
	case receives && !typed:
		p.hints |= hintShortReceive
	case receives:
	case typed:
		p.hints |= hintTypedSend
	default:
		p.hints |= hintUntypedSend
	}
}

// evidence sums up the hints of all lines.
type evidence struct {
	hints            dialectHint
	tagged, untagged int  // lines whose fields fit only that
	doubles          bool // what the init of the highest rank says, since it runs last
	lastInit         trace.Rank
}

func (e *evidence) add(s dialectHint) {
	e.hints |= s
	e.tagged += int(s & hintTagged) // without a branch, since it runs for every line
	e.untagged += int(s&hintUntagged) / int(hintUntagged)
}

func (e *evidence) has(s dialectHint) bool { return e.hints&s != 0 }
