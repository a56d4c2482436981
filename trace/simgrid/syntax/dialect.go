package syntax

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
)

// Dialect is a generation of the trace format.
type Dialect uint8

// The dialects. No file says which one it uses.
const (
	Detect      Dialect = iota // work it out from the lines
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

// UntaggedHeader starts every untagged file that rankstep writes, since the lines alone may fit either dialect.
const UntaggedHeader = "# dialect: untagged"

// OriginHeaders start what rankstep writes of a recording, whose other signs are lost in writing.
var OriginHeaders = [...]string{
	trace.Presumed: "# presumably recorded by SimGrid",
	trace.Recorded: "# recorded by SimGrid",
}
