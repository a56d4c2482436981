package checker_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

var mutants = flag.Int("mutants", 30, "programs to plant each fault in")

// subject is a correct program in which to plant a fault.
type subject struct {
	*rand.Rand
	tr    *trace.Trace
	lines [][]string
	pairs []pair
}

// pair is a send and the receive that takes it.
type pair struct{ send, receive replay.End }

// planted marks the lines at which the fault should be reported.
const planted = " # planted"

func newSubject(t *testing.T, program replaytest.Trace, seed uint64) *subject {
	s := &subject{Rand: rand.New(rand.NewPCG(seed, 7)), tr: tracetest.Parse(t, program.String()),
		lines: program.ByRank()}
	config := replay.DefaultConfig(program.Ranks)
	config.Network = network.Instant
	engine := replay.MustNew(s.tr, config)
	engine.Observe(func(e replay.Event) {
		if e.Kind == replay.Matched && !e.Message.InCollective() && s.tr.Kind(e.Action) != trace.SendRecv {
			s.pairs = append(s.pairs, pair{*e.Message.Send(), *e.Message.Receive()})
		}
	})
	if failure := engine.Run(context.Background()); failure != nil {
		t.Fatal(failure)
	}
	return s
}

func (s *subject) line(ref trace.Ref) *string { return &s.lines[ref.Rank][ref.Index] }

func (s *subject) mark(ref trace.Ref) { *s.line(ref) += planted }

func (s *subject) remove(ref trace.Ref) {
	s.lines[ref.Rank] = slices.Delete(s.lines[ref.Rank], int(ref.Index), int(ref.Index)+1)
}

func (s *subject) insert(before trace.Ref, lines ...string) {
	s.lines[before.Rank] = slices.Insert(s.lines[before.Rank], int(before.Index), lines...)
}

// set changes a field, counted from 1.
func (s *subject) set(ref trace.Ref, field int, value any) {
	fields := strings.Fields(*s.line(ref))
	fields[field] = fmt.Sprint(value)
	*s.line(ref) = strings.Join(fields, " ")
}

// withPair changes a random message for which fit holds, and reports whether there is one.
func (s *subject) withPair(fit func(pair) bool, change func(pair)) bool {
	for _, i := range s.Perm(len(s.pairs)) {
		if fit(s.pairs[i]) {
			change(s.pairs[i])
			return true
		}
	}
	return false
}

func (s *subject) blocking(p pair) bool {
	return s.tr.Kind(p.send.Action) == trace.Send && s.tr.Kind(p.receive.Action) == trace.Recv
}

// find lists a rank's actions for which fit holds.
func (s *subject) find(r trace.Rank, fit func(trace.Action) bool) (refs []trace.Ref) {
	for ref := (trace.Ref{Rank: r}); ref.Index < s.tr.Len(r); ref.Index++ {
		if fit(s.tr.Action(ref)) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// withAction changes a random action for which fit holds, and reports whether there is one.
func (s *subject) withAction(fit func(trace.Action) bool, change func(trace.Ref, trace.Action)) bool {
	refs := s.find(trace.Rank(s.IntN(s.tr.Ranks())), fit)
	if len(refs) > 0 {
		ref := refs[s.IntN(len(refs))]
		change(ref, s.tr.Action(ref))
	}
	return len(refs) > 0
}

func meets(a trace.Action) bool { return a.Kind.IsCollective() || a.Kind == trace.Finalize }

// cut picks n ranks and the same collective on each, before which they can safely be given more to do.
func (s *subject) cut(n int) (refs []trace.Ref) {
	nth := s.IntN(len(s.find(0, meets)))
	for _, r := range s.Perm(s.tr.Ranks())[:n] {
		refs = append(refs, s.find(trace.Rank(r), meets)[nth])
	}
	return refs
}

const spareTag = 999

// ring has some ranks all make the first call and then the second.
func (s *subject) ring(first, second string, count int) bool {
	refs := s.cut(2 + s.IntN(2))
	for i, ref := range refs {
		next, previous := refs[(i+1)%len(refs)].Rank, refs[(i+len(refs)-1)%len(refs)].Rank
		s.insert(ref, fmt.Sprint(first, " ", next, " ", spareTag, " ", count, " 0", planted),
			fmt.Sprint(second, " ", previous, " ", spareTag, " ", count, " 0"))
	}
	return true
}

func ofKind(kinds ...trace.Kind) func(trace.Action) bool {
	return func(a trace.Action) bool { return slices.Contains(kinds, a.Kind) }
}

var mutations = []struct {
	name  string
	kind  diagnose.Kind
	plant func(*subject) bool
}{
	{"receive first", diagnose.Deadlock, func(s *subject) bool { return s.ring("recv", "send", 8) }},
	{"large send first", diagnose.Deadlock, func(s *subject) bool { return s.ring("send", "recv", 8192) }},
	{"small send first", diagnose.UnsafeBuffering, func(s *subject) bool { return s.ring("send", "recv", 8191) }},
	{"receive before a barrier", diagnose.Deadlock, func(s *subject) bool {
		refs := s.cut(s.tr.Ranks())
		s.insert(refs[0], fmt.Sprint("recv ", refs[1].Rank, " ", spareTag, " 1 0", planted), "barrier")
		s.insert(refs[1], "barrier", fmt.Sprint("send ", refs[0].Rank, " ", spareTag, " 1 0"))
		for _, ref := range refs[2:] {
			s.insert(ref, "barrier")
		}
		return true
	}},
	{"two senders", diagnose.WildcardRace, func(s *subject) bool {
		refs := s.cut(3)
		receive, send := fmt.Sprint("recv -555 ", spareTag, " 1 0"), fmt.Sprint("send ", refs[0].Rank, " ", spareTag,
			" 1 0")
		s.insert(refs[0], receive+planted, receive)
		s.insert(refs[1], send)
		s.insert(refs[2], send)
		return true
	}},
	{"small room", diagnose.Truncation, func(s *subject) bool {
		return s.withPair(func(p pair) bool { return p.send.Bytes > 0 && !p.receive.Unsized }, func(p pair) {
			s.set(p.receive.Action, 3, int((p.send.Bytes-1)/p.receive.Type.Size()))
			s.mark(p.receive.Action)
		})
	}},
	{"other type", diagnose.TypeMismatch, func(s *subject) bool {
		return s.withPair(func(p pair) bool { return p.send.Bytes > 0 && p.receive.Type != datatype.Byte },
			func(p pair) {
				s.set(p.send.Action, 4, int(datatype.Float))
				s.mark(p.send.Action)
			})
	}},
	{"skipped receive", diagnose.UnmatchedSend, func(s *subject) bool {
		return s.withPair(s.blocking, func(p pair) {
			s.mark(p.send.Action)
			s.remove(p.receive.Action)
		})
	}},
	{"skipped send", diagnose.UnmatchedRecv, func(s *subject) bool {
		return s.withPair(s.blocking, func(p pair) {
			s.mark(p.receive.Action)
			s.remove(p.send.Action)
		})
	}},
	{"other tag", diagnose.UnmatchedRecv, func(s *subject) bool {
		return s.withPair(s.blocking, func(p pair) {
			s.set(p.receive.Action, 2, spareTag)
			s.mark(p.receive.Action)
		})
	}},
	{"peer out of range", diagnose.InvalidArgument, func(s *subject) bool {
		return s.withAction(ofKind(trace.Send, trace.Recv), func(ref trace.Ref, _ trace.Action) {
			s.set(ref, 1, s.tr.Ranks())
			s.mark(ref)
		})
	}},
	{"other count", diagnose.CollectiveMismatch, func(s *subject) bool {
		return s.withAction(ofKind(trace.Bcast, trace.Reduce, trace.Allreduce, trace.Scan, trace.Allgather,
			trace.Alltoall), func(ref trace.Ref, a trace.Action) {
			s.set(ref, 1, a.Send.Count+1)
			s.mark(ref)
		})
	}},
	{"other root", diagnose.CollectiveMismatch, func(s *subject) bool {
		return s.withAction(ofKind(trace.Bcast, trace.Reduce), func(ref trace.Ref, a trace.Action) {
			s.set(ref, 2+int(a.Kind-trace.Bcast), (int(a.Root)+1)%s.tr.Ranks())
			s.mark(ref)
		})
	}},
	{"skipped collective", diagnose.CollectiveMismatch, func(s *subject) bool {
		return s.withAction(func(a trace.Action) bool { return a.Kind.IsCollective() },
			func(ref trace.Ref, _ trace.Action) {
				calls := s.find(ref.Rank, meets)
				s.mark(calls[slices.Index(calls, ref)+1])
				s.remove(ref)
			})
	}},
	{"wait for nothing", diagnose.BadWait, func(s *subject) bool {
		return s.withAction(func(a trace.Action) bool { return a.Kind != trace.Init },
			func(ref trace.Ref, _ trace.Action) {
				s.insert(ref, fmt.Sprint("wait 0 ", ref.Rank, " ", spareTag, planted))
			})
	}},
	{"no wait", diagnose.RequestLeak, func(s *subject) bool {
		return s.withPair(func(p pair) bool {
			waitalls := s.find(p.send.Action.Rank, ofKind(trace.Waitall))
			return s.blocking(p) && (waitalls == nil || waitalls[len(waitalls)-1].Index < p.send.Action.Index)
		}, func(p pair) {
			s.set(p.send.Action, 0, "isend")
			s.set(p.send.Action, 2, spareTag) // so that no other request's wait or test can be meant for it
			s.set(p.receive.Action, 2, spareTag)
			s.mark(p.send.Action)
		})
	}},
	{"garbled count", diagnose.BadLine, func(s *subject) bool {
		return s.withAction(ofKind(trace.Send, trace.Recv, trace.Isend, trace.Irecv),
			func(ref trace.Ref, _ trace.Action) {
				s.set(ref, 3, "12x")
				s.mark(ref)
			})
	}},
}

// correct is mostly a random program, and otherwise a loop, in which all turns look alike.
func correct(seed uint64) replaytest.Trace {
	ranks := 3 + int(seed%10)
	switch seed % 8 {
	case 0:
		return replaytest.Halo(9, 25)
	case 1:
		return replaytest.Wavefront(ranks, 1)
	}
	return replaytest.Random(seed, replaytest.Options{Ranks: ranks, Safe: true})
}

func TestUnmutatedProgramsAreClean(t *testing.T) {
	for seed := range uint64(5 * *mutants) {
		if r := check(t, tracetest.Parse(t, correct(seed).String())); r.Verdict != diagnose.Clean {
			t.Errorf("seed %d:\n%s", seed, r.Text(""))
		}
	}
}

func TestProgramsThatFinishAreNeverAtFault(t *testing.T) {
	for seed := range uint64(2 * *mutants) {
		r := check(t, tracetest.Parse(t, replaytest.Random(seed, replaytest.Options{}).String()))
		if r.Verdict != diagnose.Clean && r.Verdict != diagnose.Risky {
			t.Errorf("seed %d:\n%s", seed, r.Text(""))
		}
	}
}

// The kind must always be right. The place may not be where the lines cannot tell, as among
// calls that are all alike, so a few misses are allowed there.
func TestPlantedFaultsAreFound(t *testing.T) {
	for _, m := range mutations {
		t.Run(m.name, func(t *testing.T) {
			var tried, kinds, places int
			for seed := uint64(0); tried < *mutants; seed++ {
				s := newSubject(t, correct(seed), seed)
				if !m.plant(s) {
					continue
				}
				tried++
				r := check(t, tracetest.Parse(t, replaytest.FromRanks(s.lines...).String()))
				if cause(r, "") != m.kind.String() || r.Verdict == diagnose.Inconclusive || len(r.Findings) > 1 {
					t.Errorf("seed %d:\n%s", seed, r.Text(""))
					continue
				}
				kinds++
				if strings.HasSuffix(r.Findings[0].Places[0].Text, planted) {
					places++
				} else {
					t.Logf("seed %d is at another place", seed)
				}
			}
			t.Logf("%s: of %d, %d have the kind and %d also the place", m.kind, tried, kinds, places)
			if places < tried*85/100 {
				t.Error("too many are at another place")
			}
		})
	}
}
