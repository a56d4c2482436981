package static

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// This file has the arguments in a full trace that MPI forbids, but need not reject. The replay carries such calls out.

// accepted reports whether a call has no fault of its own that is reported as an invalid argument or an error class.
func (res *Result) accepted(ref trace.Ref, a *trace.Action) bool {
	return res.rejected[ref] == nil && !replay.Rejected(a)
}

// checkFreedComms reports the first call of each rank on a communicator that it has freed.
func (res *Result) checkFreedComms() {
	if !res.Trace.Has(trace.CommFree) {
		return
	}
	// Requests, windows and probed messages outlive their communicator, so the calls on them are left out.
	takesComm := func(k trace.Kind) bool {
		return k.IsPointToPoint() && k != trace.Start || k.IsProbe() || k.IsCollective() || k.IsConstructor() ||
			k == trace.SendInit || k == trace.RecvInit || k == trace.CommFree
	}
	for r := range res.Ranks() {
		frees := map[trace.CommID]trace.Ref{}
		for ref, a := range res.Actions(r, takesComm) {
			delete(frees, a.Details().New)
			probed := a.Details().Message != trace.NullRequest && !a.Kind.IsProbe()
			if a.Comm == trace.World || probed || !res.accepted(ref, a) {
				continue
			}
			if free, freed := frees[a.Comm]; freed {
				res.Add(diagnose.InvalidArgument, diagnose.Error, ref, func(f *diagnose.Finding) {
					f.Message = fmt.Sprintf("rank %d calls %v, which it has freed", r, res.Call(ref))
					f.Hint = freedHint
					f.Also(free, "freed it")
				})
				break
			}
			if a.Kind == trace.CommFree {
				frees[a.Comm] = ref
			}
		}
	}
}

// checkOverlaps reports the first collective of each rank that receives two blocks into the same place.
func (res *Result) checkOverlaps() {
	if !res.Trace.Full() {
		return
	}
	for r := range res.Ranks() {
		for ref, a := range res.Actions(r, trace.Kind.ListsCounts) {
			if a.Details().RecvDispls == nil || !res.accepted(ref, a) {
				continue
			}
			if first, second, found := firstOverlap(receivedBlocks(res.Trace, a)); found {
				res.Add(diagnose.InvalidArgument, diagnose.Error, ref, func(f *diagnose.Finding) {
					f.Message = fmt.Sprintf("in the %v of rank %d, the block from rank %d (%s at %d) "+
						"overlaps that from rank %d (%s at %d)", res.Call(ref), r,
						first.source, wording.Count(first.count), first.displ,
						second.source, wording.Count(second.count), second.displ)
					f.Hint = "No element of a receive buffer may be written twice. " +
						"Start each block at or after the displacement of the one before, plus its count."
				})
				break
			}
		}
	}
}

// block is the part of a receive buffer that one rank fills.
type block struct {
	source       trace.Rank
	displ, count int64
}

// receivedBlocks lists the blocks that a call with displacements fills. It leaves out those of an
// MPI_Alltoallw that have derived types, which may interleave.
func receivedBlocks(tr *trace.Trace, a *trace.Action) (blocks []block) {
	d := a.Details()
	_, recv := tr.Sides(a)
	if recv == nil || recv.Bytes() == 0 || a.Kind.IsRooted() && !a.IsRoot() {
		return nil
	}
	_, sources, listed := tr.Partners(a)
	if !listed {
		sources = tr.Comm(a.Comm).Members()
	}
	for i, source := range sources {
		if source != trace.NullPeer && recv.CountFor(i) > 0 && (d.RecvTypes == nil || d.RecvTypes[i].Size() > 0) {
			blocks = append(blocks, block{source, d.RecvDispls[i], recv.CountFor(i)})
		}
	}
	return blocks
}

// firstOverlap sorts the blocks, and finds the lowest two that share an element.
func firstOverlap(blocks []block) (first, second block, found bool) {
	slices.SortStableFunc(blocks, func(x, y block) int { return cmp.Compare(x.displ, y.displ) })
	for i := 1; i < len(blocks); i++ {
		if distance := uint64(blocks[i].displ - blocks[i-1].displ); distance < uint64(blocks[i-1].count) {
			return blocks[i-1], blocks[i], true
		}
	}
	return block{}, block{}, false
}
