package pass

import "rankstep/trace"

// Startall is a rank's first Startall, which starts transfers that have no line.
func (p *Pass) Startall(r trace.Rank) (first trace.Ref, found bool) {
	first, found = p.startalls()[r]
	return first, found
}

func (p *Pass) findStartalls() map[trace.Rank]trace.Ref {
	if !p.Trace.Has(trace.Startall) || p.Trace.Full() {
		return nil
	}
	first := map[trace.Rank]trace.Ref{}
	for r := range p.Ranks() {
		for ref := range p.Actions(r, func(k trace.Kind) bool { return k == trace.Startall }) {
			first[r] = ref
			break
		}
	}
	return first
}
