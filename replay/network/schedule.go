package network

import (
	"cmp"
	"slices"

	"rankstep/replay/setting"
)

// schedule is a set of flows and their dates. Processors have one, and links another.
type schedule struct {
	pending int
	calendar
	clock stamp
	// negligible is the amount of a flow that counts as nothing.
	negligible float64
}

func (s *schedule) init(settings *setting.Settings) {
	s.precision = float64(settings.TimingPrecision)
	s.negligible = settings.WorkPrecision * s.precision
}

func (s *schedule) tick() stamp {
	s.clock++
	return s.clock
}

// flowOf is the flow of a token, which may be idle.
func (s *schedule) flowOf(token Token) *flow {
	if int(token) >= len(s.flows) {
		s.grow(token)
	}
	return s.flows[token]
}

// grow adds flows in chunks, since neighbours in memory make a solve faster.
func (s *schedule) grow(token Token) {
	for int(token) >= len(s.flows) {
		chunk := make([]flow, 192)
		for i := range chunk {
			f := &chunk[i]
			f.token = Token(len(s.flows))
			s.flows = append(s.flows, f)
			s.places.Admit(int(f.entry()))
		}
	}
}

// begin makes an idle flow pending, with all its size still to move.
func (s *schedule) begin(f *flow, phase phase, size, factor, now float64) {
	f.phase, f.limit, f.order, f.joined = phase, NoLink, 0, 0
	f.left, f.factor, f.updated, f.rate = size, factor, now, 0
	s.pending++
}

// activate ends the delay of a message.
func (s *schedule) activate(f *flow, now float64) {
	f.phase, f.joined, f.updated = active, s.tick(), now
}

// end makes a flow idle, and appends its token.
func (s *schedule) end(f *flow, ended []Token) []Token {
	f.phase = idle
	s.pending--
	return append(ended, f.token)
}

// setDate files one flow under its date, after all that have the same.
func (s *schedule) setDate(f *flow) {
	f.order = s.tick()
	s.file(f)
}

func (s *schedule) pendingFlows(yield func(*flow) bool) {
	for i, left := 0, s.pending; left > 0; i++ {
		if f := s.flows[i]; f.phase != idle {
			left--
			if !yield(f) {
				return
			}
		}
	}
}

// activeFlows lists those by token.
func (s *schedule) activeFlows() (flows []*flow) {
	for f := range s.pendingFlows {
		if f.phase == active {
			flows = append(flows, f)
		}
	}
	return flows
}

// oldestFirst sorts active flows in the order in which they joined.
func oldestFirst(flows []*flow) []*flow {
	slices.SortFunc(flows, func(a, b *flow) int { return cmp.Compare(a.joined, b.joined) })
	return flows
}
