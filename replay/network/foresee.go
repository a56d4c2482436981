package network

import "rankstep/trace/unit"

// Computation is one that is under way, as it goes on if nothing else starts or ends.
type Computation struct {
	Token Token
	End   unit.Seconds
	Rate  float64 // in flops per second
}

// Foresee lists the chosen computations, and tells when anything else next happens. Like Advance,
// which must follow it, it returns its work.
func (m *Model) Foresee(chosen func(Token) bool) (computations []Computation, horizon unit.Seconds, work Work) {
	work, done := m.solve()
	next := m.nextMessage()
	if len(m.instant.Messages) > 0 || !done {
		next = m.now
	}
	for f := range m.cpus.pendingFlows {
		if f.phase == active && chosen(f.token) {
			computations = append(computations, Computation{f.token, unit.Seconds(f.date), f.rate})
		} else {
			next = min(next, f.date)
		}
	}
	return computations, unit.Seconds(next), work
}

// Prolong adds to a computation from Foresee the flops that it does in that much time.
func (m *Model) Prolong(token Token, by unit.Seconds) {
	f := m.cpus.flowOf(token)
	f.left += float64(f.rate * float64(by))
	m.cpus.mark(f.src)
}
