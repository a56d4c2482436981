package trace

// EndsEarly reports whether a rank's record seems to stop before the rank did. Only a
// typed trace with neither init nor finalize gives no way to tell.
func (t *Trace) EndsEarly(r Rank) bool {
	return !t.Finalizes(r) && (t.Framed() || t.Recorded() || t.ShowsEarlyEnd(r))
}

// ShowsEarlyEnd reports whether a rank's last line says that it did not get to its end.
func (t *Trace) ShowsEarlyEnd(r Rank) bool {
	if !t.Full() || t.Len(r) == 0 {
		return false
	}
	last := t.Action(Ref{Rank: r, Index: t.Len(r) - 1})
	return last.Kind == End || last.Kind == Abort || last.Details().Outcome == Stuck
}

// Dies reports whether an action ends its rank, other than by a stop from outside.
func (a *Action) Dies() bool { return a.Kind == Abort || a.Kind == End && !a.Details().Exit.Stopped }
