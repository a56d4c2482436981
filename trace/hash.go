package trace

import "math"

// hashSeed starts a hash. It must differ from every small value, which would cancel it.
const hashSeed = 0x243f6a8885a308d3

// mix folds a value into a hash.
func mix(hash, v uint64) uint64 {
	hash = (hash ^ v) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

func pair[A, B ~int32](a A, b B) uint64 { return uint64(uint32(a))<<32 | uint64(uint32(b)) }

func (a *Action) hash() uint64 {
	h := mix(mix(hashSeed, uint64(a.Kind)), math.Float64bits(a.Amount))
	h = mix(mix(mix(h, pair(a.Root, a.Requests)), pair(a.Key.Src, a.Key.Dst)), pair(a.Key.Tag, int32(a.Access)))
	for _, s := range [...]*Side{&a.Send, &a.Recv} {
		h = mix(mix(mix(h, pair(s.Peer, s.Tag)), uint64(s.Count)), uint64(s.Unit)<<20^uint64(s.Type))
		for _, count := range s.Counts {
			h = mix(h, uint64(count))
		}
	}
	return h
}

// Hash spreads keys so well that sums of hashes tell whether two multisets of keys are equal.
func (k Key) Hash() uint64 {
	return mix(mix(mix(hashSeed, pair(k.Src, k.Dst)), uint64(uint32(k.Tag))), 0)
}
