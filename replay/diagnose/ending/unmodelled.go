package ending

import (
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// DoubtUnmodelled makes the errors unsure that an unsupported call or overlapping threads could explain, and keeps a
// trace with either from passing.
func DoubtUnmodelled(p *pass.Pass) {
	if len(p.Unmodelled) == 0 {
		return
	}
	p.Doubt(func(places []diagnose.Place) *diagnose.RecordingCause {
		for _, call := range p.Unmodelled {
			if slices.ContainsFunc(places, func(at diagnose.Place) bool { return concerns(p, at.Ref, call.Rank) }) {
				gap, advice := DescribeUnmodelled(p, call)
				return &diagnose.RecordingCause{Reason: "however, " + gap, Advice: advice, Lossy: call}
			}
		}
		return nil
	})
	if !p.Found(diagnose.Error, diagnose.Unsure) {
		p.Add(diagnose.IncompleteTrace, diagnose.Unsure, p.Unmodelled[0], func(f *diagnose.Finding) {
			f.Message, f.Hint = DescribeUnmodelled(p, p.Unmodelled[0])
		})
	}
}

// concerns reports whether a rank makes a call, or may be a partner in it.
func concerns(p *pass.Pass, call trace.Ref, r trace.Rank) bool {
	if call.Index < 0 || call.Rank == r {
		return call.Rank == r
	}
	a := p.Action(call)
	_, isMember := p.Trace.Comm(a.Comm).RankOf(r)
	if a.Kind.InSequence() || a.Recv.Peer == trace.AnySource {
		return isMember
	}
	return a.Send.Peer == r || a.Recv.Peer == r
}

// DescribeUnmodelled says what a replay misses at one of the calls in Pass.Unmodelled, and what to do about it.
func DescribeUnmodelled(p *pass.Pass, call trace.Ref) (gap, advice string) {
	if a := p.Action(call); a.Kind == trace.Unsupported {
		return fmt.Sprintf("rank %d calls %s, which rankstep does not model", call.Rank, a.Details().Function),
			"What that call sends, receives or waits for is not checked, and takes no time."
	}
	return fmt.Sprintf("threads of rank %d are in MPI at once, and the replay runs their calls in turn", call.Rank),
		"To check the program fully, record a run in which one thread at a time calls MPI."
}
