package assemble

import (
	"cmp"

	"rankstep/trace"
	"rankstep/trace/record/journal"
)

// An ending is what a rank's calls tell of its end.
type ending struct {
	finalized, aborted bool
	// inside is set if a call never returned, and rejected if that is because MPI ended the rank for it.
	inside, rejected bool
}

// readFate works out whether the call returned, hung, or was rejected.
func (w *rankWriter) readFate(h *journal.Header) {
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
	}
	w.died = h.Exited || h.Signal != 0 || c.Error != 0
	crashed := !c.Returned && h.Signal != 0
	w.faulted = crashed || d.Error != "" && d.Error != "truncate" && d.Error != "in_status"
}

// writeEnd writes how the rank ended, unless its last call says so.
func (w *rankWriter) writeEnd(h *journal.Header) {
	var d trace.Details
	var location []byte
	switch e := w.ending; {
	case e.aborted:
		return
	case h.WriteError != nil:
		d.Exit.Stopped = true
	case !w.StoppedAt.IsZero() && h.EndedAt.After(w.StoppedAt) && !e.finalized && !e.rejected:
		d.Exit.Stopped = true
	case h.Signal != 0:
		d.Exit.Signal, location = int32(h.Signal), w.faultLocation(h.FaultAddress)
	case e.finalized && !e.inside:
		return
	case h.Exited && (e.rejected || !e.inside || !w.Stopped):
		d.Exit.Status, location = int32(h.Status), w.exitLocation(h.FaultAddress)
	case w.deaths.unseen[w.rank] != 0:
		d.Exit.Signal = int32(w.deaths.unseen[w.rank])
	default:
		d.Exit.Stopped = true
	}
	d.Exit.First = w.deaths.first == w.rank && !d.Exit.Stopped
	w.writeAction(location, &trace.Action{Kind: trace.End}, &d)
}
