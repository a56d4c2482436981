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
func Amount(d datatype.Data) string {
	if size := d.Unit(); size > 0 && d.Bytes%size == 0 && d.ID != datatype.Byte {
		return fmt.Sprintf("%s × %s (%s)", wording.Count(d.Bytes/size), d.TypeName(), unit.ExactBytes(d.Bytes))
	}
	return unit.ExactBytes(d.Bytes)
}
