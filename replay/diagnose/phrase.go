package diagnose

import (
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// An puts the article before the name of a call.
func An(call any) string {
	name := fmt.Sprint(call)
	if strings.ContainsAny(name[:1], "aeiAI") || strings.HasPrefix(name, "Ss") {
		return "an " + name
	}
	return "a " + name
}

// Amount is "16 × double (128 B)".
func Amount(bytes datatype.Bytes, id datatype.ID) string {
	if size := id.Size(); size > 0 && bytes%size == 0 && id != datatype.Byte {
		return fmt.Sprintf("%s × %v (%s)", wording.Count(bytes/size), id, unit.ExactBytes(bytes))
	}
	return unit.ExactBytes(bytes)
}
