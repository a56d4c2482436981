package trace

import (
	"path/filepath"
	"regexp"
	"strconv"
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
