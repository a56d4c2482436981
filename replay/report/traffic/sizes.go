package traffic

import (
	"math/bits"

	"rankstep/datatype"
)

// SizeClass is the traffic whose payloads lie from Least to Most bytes.
type SizeClass struct {
	Least datatype.Bytes `json:"least"`
	Most  datatype.Bytes `json:"most"`
	// Eager is set below the eager limit, which no class straddles.
	Eager bool `json:"eager"`
	Volume
}

// Histogram is the traffic by size: empty messages, then a class for each power of two. It runs
// from the smallest class that has a message to the largest.
type Histogram struct {
	Classes []SizeClass `json:"classes"`
	// EagerLimit is the least payload with which a standard send waits for its receive.
	EagerLimit datatype.Bytes `json:"eager_limit"`
}

// sizeCounts has a class for each length in bits. Those from the eager limit on lie one place
// higher, which splits the class that holds the limit.
type sizeCounts struct {
	limit   datatype.Bytes
	classes [65]volumeByKind
}

func (s *sizeCounts) class(size datatype.Bytes) *volumeByKind {
	i := bits.Len64(uint64(size))
	if size >= s.limit {
		i++
	}
	return &s.classes[i]
}

// Sizes is the histogram of payloads.
func (t *Tally) Sizes(collectives bool) Histogram {
	limit := t.sizes.limit
	h := Histogram{Classes: []SizeClass{}, EagerLimit: limit}
	used := 0
	for length := range 64 {
		least, most := datatype.Bytes(uint64(1)<<length>>1), datatype.Bytes(uint64(1)<<length-1)
		eager := SizeClass{Least: least, Most: min(most, limit-1), Eager: true}
		for _, c := range [...]SizeClass{eager, {Least: max(least, limit), Most: most}} {
			if c.Least > c.Most {
				continue
			}
			c.Volume = t.sizes.class(c.Least).sum(collectives)
			if c.Messages > 0 || used > 0 {
				h.Classes = append(h.Classes, c)
			}
			if c.Messages > 0 {
				used = len(h.Classes)
			}
		}
	}
	h.Classes = h.Classes[:used]
	return h
}
