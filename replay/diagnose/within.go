package diagnose

import (
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// considerGroups returns the groups behind an unsure mismatch, if any, and reports what is wrong even within them.
func (x *pass) considerGroups(lines *staticResult) [][]trace.Rank {
	if x.tr.Comms() > 1 {
		return nil
	}
	g := lines.inferGroups()
	if g == nil {
		return nil
	}
	within := newPass(x.ctx, g.Apply(), x.config)
	found := within.runChecks(nil)
	x.first(suggestsGroups).backExcuse(describeAgreement(g.sets, found),
		"Add --groups "+g.option()+" to replay the collectives within these groups. "+recordOneCommunicator)

	// The groups are a guess, so a wait in a collective may be of our own making.
	inCollective := func(w Wait) bool { return x.tr.Kind(w.Ref).IsCollective() }
	x.adopt(within.findings, func(f Finding) bool { return !slices.ContainsFunc(f.Cycle, inCollective) })
	return g.sets
}

// describeAgreement tells how far the calls agree within the sets of ranks.
func describeAgreement(sets [][]trace.Rank, within evidence) string {
	var names []string
	for _, set := range sets[:min(shown/2, len(sets))] {
		names = append(names, rankset.Named(set...))
	}
	if more := len(sets) - len(names); more > 0 {
		names = append(names, wording.Counted(more, "more group"))
	}
	text := "the calls agree within " + strings.Join(names, " and within ")
	switch mismatches := within.lines.mismatches; {
	case len(mismatches) > 0:
		text += ", but for " + rankset.Named(mismatches[0].finding.culprit().Rank)
	case within.replays.completed:
		text += ", and the replay then finishes"
	}
	return text
}
