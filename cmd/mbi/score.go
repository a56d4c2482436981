package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// class is a group of the suite's programs. It is the first word of their names.
type class string

const resourceLeaks class = "ResLeak"

// rightKinds are the findings that name the fault of a class. docs/scoring.md has the same table.
var rightKinds = map[class][]diagnose.Kind{
	"CallOrdering": {
		diagnose.Deadlock, diagnose.CollectiveMismatch, diagnose.UnmatchedSend, diagnose.UnmatchedRecv,
		diagnose.UnsafeBuffering,
	},
	"ParamMatching": {
		diagnose.CollectiveMismatch, diagnose.TypeMismatch, diagnose.Truncation, diagnose.UnmatchedSend,
		diagnose.UnmatchedRecv,
	},
	"MessageRace":       {diagnose.WildcardRace},
	"InvalidParam":      {diagnose.InvalidArgument},
	"ReqLifecycle":      {diagnose.RequestLeak, diagnose.BadWait, diagnose.BadEpoch},
	resourceLeaks:       {diagnose.ResourceLeak, diagnose.RequestLeak},
	"LocalConcurrency":  {diagnose.BufferConflict, diagnose.BadEpoch},
	"GlobalConcurrency": {diagnose.BufferConflict, diagnose.BadEpoch},
}

// outcome is how a report compares with the label of its program.
type outcome string

const (
	failed outcome = "failed" // there is no report

	// Of a faulty program:
	missed     outcome = "missed"
	noteOnly   outcome = "note only"
	wrongClass outcome = "wrong class"
	wrongLine  outcome = "wrong line"
	right      outcome = "right"

	// Of a correct one:
	falseFault   outcome = "false fault"
	warned       outcome = "warned"
	inconclusive outcome = "inconclusive"
	clean        outcome = "clean"
)

// result is what rankstep said of a program.
type result struct {
	program
	report diagnose.Report
	err    error
}

func (r result) outcome() outcome {
	switch {
	case r.err != nil:
		return failed
	case r.faulty:
		return r.outcomeOfFaulty()
	case r.report.Verdict == diagnose.Fault:
		return falseFault
	case r.report.Verdict == diagnose.Risky:
		return warned
	case r.report.Verdict == diagnose.Clean:
		return clean
	}
	return inconclusive
}

// outcomeOfFaulty judges the first finding alone, so that more findings cannot raise the score.
func (r result) outcomeOfFaulty() outcome {
	switch {
	case r.report.Verdict == diagnose.Clean && r.class == resourceLeaks && len(r.report.Notes) > 0:
		return noteOnly
	case r.report.Verdict != diagnose.Fault && r.report.Verdict != diagnose.Risky:
		return missed
	case !slices.Contains(rightKinds[r.class], r.report.Findings[0].Kind):
		return wrongClass
	case !slices.ContainsFunc(r.marks, r.blames):
		return wrongLine
	}
	return right
}

func (r result) blames(line int) bool {
	return r.culprit() == trace.SourcePosition{File: filepath.Base(r.path), Line: line}.String()
}

// culprit is the source position at which the first finding is placed, without its folder.
func (r result) culprit() string {
	places := r.report.Findings[0].Places
	if len(places) == 0 || places[0].Source == "" {
		return "no source line"
	}
	return filepath.Base(places[0].Source)
}

// String tells what rankstep said.
func (r result) String() string {
	switch {
	case r.err != nil:
		return r.err.Error()
	case len(r.report.Findings) == 0:
		return r.report.Verdict.String()
	}
	first := r.report.Findings[0]
	return fmt.Sprintf("%s %s at %s, marked %v: %s", first.Severity, first.Kind, r.culprit(), r.marks, first.Message)
}
