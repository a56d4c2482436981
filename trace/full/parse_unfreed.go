package full

import (
	"math"
	"slices"

	"rankstep/trace"
)

// readLeak reads the fields of an unfreed, and returns those that are left over.
func (p *parser) readLeak(fields [][]byte) [][]byte {
	const objects, usage = "comm, group, op, request, type or win", `The line is written "unfreed object count".`
	switch {
	case len(fields) == 0:
		p.fail("object", objects, nil, usage)
	case !slices.Contains(trace.Objects, trace.Object(fields[0])):
		p.fail("object", objects, fields[0], usage)
	case len(fields) == 1:
		p.fail("count", "a number", nil, usage)
	default:
		count := p.number("count", fields[1], 1, math.MaxInt32)
		p.details.Leak = trace.Leak{Object: trace.Object(fields[0]), Count: int32(count)}
		return fields[2:]
	}
	return nil
}
