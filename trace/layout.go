package trace

import (
	"slices"
	"strings"
)

// A role is the meaning of one field, or of one list of fields.
type role uint8

const (
	roleDst role = iota
	roleSrc
	roleTarget
	roleTag
	roleCount // of the only side, or of both
	roleRoom  // the count of a receive, which may be negative
	roleSendCount
	roleRecvCount
	roleSendCounts
	roleRecvCounts
	roleSendTotal
	roleRecvTotal
	roleDisplacements
	roleType
	roleSendType
	roleRecvType
	roleRoot
	roleFlops
	roleSeconds
	roleBytes
	roleKeySrc
	roleKeyDst
	roleKeyTag
	roleRequests
	roleDash
	roleAccess
	roleUnit
	roleUnused
	roleZeros
)

// roles gives each role its word in the syntax table, its name for people, and what it must hold.
var roles = [...]struct{ word, name, expected string }{
	roleDst:           {"dst", "destination", "a rank"},
	roleSrc:           {"src", "source", "a rank"},
	roleTarget:        {"target", "target", "a rank"},
	roleTag:           {"tag", "tag", "a whole number"},
	roleCount:         {"count", "count", "a number"},
	roleRoom:          {"room", "count", "a number"},
	roleSendCount:     {"scount", "send count", "a number"},
	roleRecvCount:     {"rcount", "receive count", "a number"},
	roleSendCounts:    {"scounts[N]", "send counts", "a number for each rank"},
	roleRecvCounts:    {"rcounts[N]", "receive counts", "a number for each rank"},
	roleSendTotal:     {"stotal", "send total", "a number"},
	roleRecvTotal:     {"rtotal", "receive total", "a number"},
	roleDisplacements: {"displs[N]", "displacements", "a number for each rank"},
	roleType:          {"type", "type", expectedType},
	roleSendType:      {"stype", "send type", expectedType},
	roleRecvType:      {"rtype", "receive type", expectedType},
	roleRoot:          {"root", "root", "a rank"},
	roleFlops:         {"flops", "flops", expectedAmount},
	roleSeconds:       {"seconds", "seconds", expectedAmount},
	roleBytes:         {"bytes", "bytes", "a number"},
	roleKeySrc:        {"sender", "sender", "a rank"},
	roleKeyDst:        {"receiver", "receiver", "a rank"},
	roleKeyTag:        {"rtag", "tag", "a whole number"},
	roleRequests:      {"n", "requests", "a whole number, 0 or more"},
	roleDash:          {"-", "dash", `"-"`},
	roleAccess:        {"op", "operation", "a file operation such as read or write_at_all"},
	roleUnit:          {"unit", "unit", "1 or the size of the type"},
	roleUnused:        {"0", "unused", "a number"},
	roleZeros:         {"zeros", "block size", "zeros"},
}

const (
	expectedType   = "a datatype id from -1 to 59"
	expectedAmount = "a finite number, 0 or more"
)

func (r role) isList() bool {
	return r == roleSendCounts || r == roleRecvCounts || r == roleDisplacements
}

// A layout is the fields of a line, in order.
type layout struct {
	text     string
	roles    []role
	required int // how many of the roles must be there
	lists    int // how many of the roles are lists
}

// newLayout reads a description such as "dst tag count (type)", where fields from the
// first parenthesis on are optional.
func newLayout(text string) *layout {
	l := &layout{text: text}
	required, _, _ := strings.Cut(text, "(")
	l.required = len(strings.Fields(required))
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, "()")
		r := role(slices.IndexFunc(roles[:], func(r struct{ word, name, expected string }) bool { return r.word == word }))
		l.roles = append(l.roles, r)
		if r.isList() {
			l.lists++
		}
	}
	return l
}

// width is the number of fields in a full line whose lists have the given length.
func (l *layout) width(members int) int { return len(l.roles) + l.lists*(members-1) }

// members is the length of the lists in a full line of n fields, or 0 if none fits.
func (l *layout) members(n int) int {
	listed := n - len(l.roles) + l.lists
	if listed < l.lists || listed%l.lists != 0 {
		return 0
	}
	return listed / l.lists
}
