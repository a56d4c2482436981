package dynamic

import (
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// blameInit moves a finding about the arguments of a persistent request from its start to the call that has them.
func (rp *replayer) blameInit(f *diagnose.Finding) {
	start := f.Places[0].Ref
	if !rp.Trace.Full() || rp.Trace.Kind(start) != trace.Start {
		return
	}
	requests := slices.Clone(rp.Action(start).Details().Requests)
	for ref := start; ref.Index >= 0; ref.Index-- {
		kind := rp.Trace.Kind(ref)
		isInit := kind == trace.SendInit || kind == trace.RecvInit
		if isInit && slices.Equal(rp.Action(ref).Details().Requests, requests) {
			f.Places[0] = diagnose.At(ref, "")
			f.Also(start, "starts it")
			return
		}
	}
}
