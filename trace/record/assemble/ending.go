package assemble

import (
	"cmp"

	"rankstep/trace"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// An ending is what a rank's calls tell of its end.
type ending struct {
	finalized, aborted bool
	// inside is set if a call never returned, and rejected if that is because MPI ended the rank for it.
	inside, rejected bool
}

// readOutcome works out whether the call returned, hung, or was rejected.
func (w *rankWriter) readOutcome(h *journal.Header) {
	c, d, e := w.c, &w.details, &w.ending
	switch {
	case c.Error != 0:
		d.Error = cmp.Or(w.errors[c.Error], "other")
		e.inside, e.rejected = e.inside || !c.Returned, e.rejected || !c.Returned
	case c.Returned:
		e.finalized = e.finalized || w.f.kind == trace.Finalize
	case w.f.kind == trace.Abort:
		e.aborted = true
	default:
		d.Outcome, e.inside = trace.Stuck, true
		if w.f.Class == mpi.Poll && w.fate(h) == stopped { // a poll never hangs, so the stop only happened to come in one
			d.Outcome, d.Polls = trace.NotDone, 1
		}
	}
	w.died = h.Exited || h.Signal != 0 || c.Error != 0
	crashed := !c.Returned && h.Signal != 0
	w.faulted = crashed || d.Error != "" && d.Error != "truncate" && d.Error != "in_status"
}

// A fate is how a rank ended.
type fate uint8

const (
	toldByLastCall fate = iota // MPI_Finalize or MPI_Abort
	stopped
	signalled
	exited
	killedUnseen
)

func (w *rankWriter) fate(h *journal.Header) fate {
	switch e := w.ending; {
	case e.aborted:
		return toldByLastCall
	case h.WriteError != nil:
		return stopped
	case !w.StoppedAt.IsZero() && h.EndedAt.After(w.StoppedAt) && !e.finalized && !e.rejected:
		return stopped
	case h.Signal != 0:
		return signalled
	case e.finalized && !e.inside:
		return toldByLastCall
	case h.Exited && (e.rejected || !e.inside || !w.Stopped):
		return exited
	case w.deaths.unseen[w.rank] != 0:
		return killedUnseen
	}
	return stopped
}

// writeEnd writes how the rank ended, unless its last call says so.
func (w *rankWriter) writeEnd(h *journal.Header) {
	var d trace.Details
	var location []byte
	switch w.fate(h) {
	case toldByLastCall:
		return
	case stopped:
		d.Exit.Stopped = true
	case signalled:
		d.Exit.Signal, location = int32(h.Signal), w.faultLocation(h.FaultAddress)
	case exited:
		d.Exit.Status, location = int32(h.Status), w.exitLocation(h.FaultAddress)
	case killedUnseen:
		d.Exit.Signal = int32(w.deaths.unseen[w.rank])
	}
	d.Exit.First = w.deaths.first == w.rank && !d.Exit.Stopped
	w.writeAction(location, &trace.Action{Kind: trace.End}, &d)
}
