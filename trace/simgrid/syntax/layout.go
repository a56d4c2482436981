package syntax

import (
	"slices"
	"strings"
)

// A Role is the meaning of one field, or of one list of fields.
type Role uint8

// The roles.
const (
	RoleDst Role = iota
	RoleSrc
	RoleTarget
	RoleTag
	RoleCount // of the only side, or of both
	RoleRoom  // the count of a receive, which may be negative
	RoleSendCount
	RoleRecvCount
	RoleSendCounts
	RoleRecvCounts
	RoleSendTotal
	RoleRecvTotal
	RoleDisplacements
	RoleType
	RoleSendType
	RoleRecvType
	RoleRoot
	RoleFlops
	RoleSeconds
	RoleBytes
	RoleKeySrc
	RoleKeyDst
	RoleKeyTag
	RoleRequests
	RoleDash
	RoleAccess
	RoleUnit
	RoleUnused
	RoleZeros
)

type roleText struct{ word, name, expected string }

// roles gives each role its word in the syntax table, its name for people, and what it must hold.
var roles = [...]roleText{
	RoleDst:           {"dst", "destination", "a rank"},
	RoleSrc:           {"src", "source", "a rank"},
	RoleTarget:        {"target", "target", "a rank"},
	RoleTag:           {"tag", "tag", "a whole number"},
	RoleCount:         {"count", "count", "a number"},
	RoleRoom:          {"room", "count", "a number"},
	RoleSendCount:     {"scount", "send count", "a number"},
	RoleRecvCount:     {"rcount", "receive count", "a number"},
	RoleSendCounts:    {"scounts[N]", "send counts", "a number for each rank"},
	RoleRecvCounts:    {"rcounts[N]", "receive counts", "a number for each rank"},
	RoleSendTotal:     {"stotal", "send total", "a number"},
	RoleRecvTotal:     {"rtotal", "receive total", "a number"},
	RoleDisplacements: {"displs[N]", "displacements", "a number for each rank"},
	RoleType:          {"type", "type", ExpectedType},
	RoleSendType:      {"stype", "send type", ExpectedType},
	RoleRecvType:      {"rtype", "receive type", ExpectedType},
	RoleRoot:          {"root", "root", "a rank"},
	RoleFlops:         {"flops", "flops", ExpectedAmount},
	RoleSeconds:       {"seconds", "seconds", ExpectedAmount},
	RoleBytes:         {"bytes", "bytes", "a number"},
	RoleKeySrc:        {"sender", "sender", "a rank"},
	RoleKeyDst:        {"receiver", "receiver", "a rank"},
	RoleKeyTag:        {"rtag", "tag", "a whole number"},
	RoleRequests:      {"n", "requests", "a whole number, 0 or more"},
	RoleDash:          {"-", "dash", `"-"`},
	RoleAccess:        {"op", "operation", "a file operation such as read or write_at_all"},
	RoleUnit:          {"unit", "unit", "1 or the size of the type"},
	RoleUnused:        {"0", "unused", "a number"},
	RoleZeros:         {"zeros", "block size", "zeros"},
}

// What a type field and an amount must hold.
const (
	ExpectedType   = "a datatype id from -1 to 59"
	ExpectedAmount = "a finite number, 0 or more"
)

// Name is what people call the field.
func (r Role) Name() string { return roles[r].name }

// Expected says what the field must hold.
func (r Role) Expected() string { return roles[r].expected }

// IsList reports whether the role takes a field for each rank.
func (r Role) IsList() bool {
	return r == RoleSendCounts || r == RoleRecvCounts || r == RoleDisplacements
}

// MaxRoles is the most roles that a layout has.
const MaxRoles = 6

// A Layout is the fields of a line, in order.
type Layout struct {
	Text     string
	Roles    []Role
	Required int // how many of the roles must be there
	Lists    int // how many of the roles are lists
}

// NewLayout reads a description such as "dst tag count (type)", where fields from the
// first parenthesis on are optional.
func NewLayout(text string) *Layout {
	l := &Layout{Text: text}
	required, _, _ := strings.Cut(text, "(")
	l.Required = len(strings.Fields(required))
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, "()")
		r := Role(slices.IndexFunc(roles[:], func(r roleText) bool { return r.word == word }))
		l.Roles = append(l.Roles, r)
		if r.IsList() {
			l.Lists++
		}
	}
	return l
}

// Width is the number of fields in a full line whose lists have the given length.
func (l *Layout) Width(members int) int { return len(l.Roles) + l.Lists*(members-1) }

// Members is the length of the lists in a full line of n fields, or 0 if none fits.
func (l *Layout) Members(n int) int {
	listed := n - len(l.Roles) + l.Lists
	if listed < l.Lists || listed%l.Lists != 0 {
		return 0
	}
	return listed / l.Lists
}
