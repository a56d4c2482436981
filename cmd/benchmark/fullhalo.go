package main

import (
	"fmt"
	"strings"

	"rankstep/replay/replaytest"
)

const fullHeader = "# rankstep trace 1\n"

// rewrite is a halo exchange with other lines for each of its own. A change is given the line and its fields.
// Those of a message are its name, peer, direction, count and type.
func rewrite(halo replaytest.Trace, change func(line string, fields []string) []string) replaytest.Trace {
	return replaytest.Trace{Ranks: halo.Ranks, Each: func(visit func(int, string)) {
		halo.Each(func(rank int, line string) {
			for _, changed := range change(line, strings.Fields(line)) {
				visit(rank, changed)
			}
		})
	}}
}

// withBuffers gives a halo exchange the addresses and request names of a recording, so that check has them to compare.
func withBuffers(halo replaytest.Trace) replaytest.Trace {
	return rewrite(halo, func(line string, fields []string) []string {
		switch fields[0] {
		case "irecv":
			line += fmt.Sprintf(" rbuf=0x1%s0000 req=r%[1]s", fields[2])
		case "isend":
			line += fmt.Sprintf(" sbuf=0x2%s0000 req=s%[1]s", fields[2])
		case "waitall":
			line = "waitall req=r1,r0,r3,r2,s0,s1,s2,s3"
		}
		return []string{line}
	})
}

// withPuts makes a halo exchange one-sided: ranks put their faces in the windows of their neighbours, between fences.
// The communicator w of the window must be declared before it.
func withPuts(halo replaytest.Trace) replaytest.Trace {
	const fence = "Win_fence comm=w win=w"
	return rewrite(halo, func(line string, fields []string) []string {
		switch fields[0] {
		case "init":
			return []string{line, "Win_create win=w size=65536 disp_unit=16384 base=0x100000 => new=w", fence}
		case "irecv":
			return nil
		case "isend":
			line = fmt.Sprintf("Put %[1]s 0 %[3]s double sbuf=0x2%[2]s0000 "+
				"tdisp=%[2]s tcount=%[3]s ttype=double comm=w win=w", fields[1], fields[2], fields[3])
		case "waitall":
			line = fence
		case "finalize":
			return []string{"Win_free comm=w win=w", line}
		}
		return []string{line}
	})
}
