package collective

import "rankstep/trace"

// Choice says which algorithm each collective uses. The zero value picks SimGrid's defaults.
type Choice struct {
	picked [trace.Kinds]uint8
}
