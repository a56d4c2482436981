package trace

import (
	"fmt"

	"rankstep/trace/wording"
)

// A LineError is a line that cannot be read.
type LineError struct {
	Place           // its Rank is NoRank if the line names none
	Field    string // such as "rank", "action" or "flops"
	Expected string // such as "a whole number"
	Found    string // the field as written, or "" if it is missing
	Hint     string // a whole sentence, or ""
}

// Message says what is wrong, without the place and the hint.
func (e *LineError) Message() string {
	switch {
	case e.Field == "action" && e.Found != "":
		return fmt.Sprintf("unknown action %q", e.Found)
	case e.Field == "rank" && e.Expected == ExpectedRank:
		return fmt.Sprintf("the line must start with a rank, not %q", e.Found)
	case e.Found == "":
		return fmt.Sprintf("the %s field is missing: expected %s", e.Field, e.Expected)
	}
	return fmt.Sprintf("the %s field is %q: expected %s", e.Field, e.Found, e.Expected)
}

func (e *LineError) Error() string {
	text := wording.Printable(e.Place.String()) + ": " + e.Message()
	if e.Hint != "" {
		text += ". " + e.Hint
	}
	return text
}

// ExpectedRank is the Expected of a line that does not start with a rank.
const ExpectedRank = "a rank"
