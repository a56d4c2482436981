package checker

import (
	"slices"
	"strings"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/groups"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// considerGroups returns the groups behind an unsure mismatch, if any, and reports what is wrong even within them.
func considerGroups(p *pass.Pass, lines *static.Result) [][]trace.Rank {
	if p.Trace.Comms() > 1 {
		return nil
	}
	g := groups.FromEvidence(lines)
	if g == nil {
		return nil
	}
	within := pass.New(p.Context, g.Apply(), p.Config)
	found := runChecks(within, nil)
	p.First(static.SuggestsGroups).AddEvidence(describeAgreement(g.Sets, found),
		"Add --groups "+g.Option()+" to replay the collectives within these groups. "+recording.RecordOneCommunicator)

	// The groups are a guess, so a wait in a collective may be of our own making.
	inCollective := func(w diagnose.Wait) bool { return p.Trace.Kind(w.Ref).IsCollective() }
	p.Adopt(within.Findings, func(f diagnose.Finding) bool { return !slices.ContainsFunc(f.Cycle, inCollective) })
	return g.Sets
}

// describeAgreement tells how far the calls agree within the sets of ranks.
func describeAgreement(sets [][]trace.Rank, within evidence) string {
	var names []string
	for _, set := range sets[:min(diagnose.MaxListed/2, len(sets))] {
		names = append(names, rankset.Named(set...))
	}
	if more := len(sets) - len(names); more > 0 {
		names = append(names, wording.Counted(more, "more group"))
	}
	text := "the calls agree within " + strings.Join(names, " and within ")
	switch mismatches := within.lines.Mismatches; {
	case len(mismatches) > 0:
		text += ", but for " + rankset.Named(mismatches[0].Cause.Culprit().Rank)
	case within.replays.Completed:
		text += ", and the replay then finishes"
	}
	return text
}
