package main

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/replay/replaytest"
	"rankstep/trace"
)

const (
	// algorithmsPrefix begins the cases that run only when -cases matches them.
	algorithmsPrefix = "algorithms-"
	algorithmRanks   = 64
	// smpirun takes about a second for so many messages, or for so many that are posted all at once.
	messagesInASecond, atOnceInASecond = 200_000, 48_000
)

// algorithmCases has a loop of each collective under each name that it takes, those of selectors included.
func (b *bench) algorithmCases() (cases []benchCase) {
	for _, s := range new(collective.Choice).Settings() {
		for _, algorithm := range s.Names() {
			name := fmt.Sprintf("%s%s-%s", algorithmsPrefix, s.Collective, algorithm)
			if b.wants(name) && (b.cases != nil || b.list) {
				cases = append(cases, benchCase{name: name, write: b.loopWriter(s, algorithm), mayCrashSimGrid: true})
			}
		}
	}
	return cases
}

func (b *bench) loopWriter(s collective.Setting, algorithm string) func(string) ([]string, error) {
	return func(dir string) ([]string, error) {
		var choice collective.Choice
		if err := choice.Set(s.Collective, algorithm); err != nil {
			return nil, err
		}
		action, _ := sampleCall(s.Kind, 0)
		fields := func(root int) []any { _, fields := sampleCall(s.Kind, root); return fields }
		loop := replaytest.Loop(s.Kind, fields)(algorithmRanks, b.scaled(callsInASecond(&choice, &action)))
		cluster := replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: algorithmRanks}
		return replaytest.On(cluster, loop, "smpi/"+s.Collective+":"+algorithm).Write(dir)
	}
}

// sampleCall is a call on a buffer of 64 KiB, or on 1 KiB for each rank, and the fields of its line.
func sampleCall(kind trace.Kind, root int) (trace.Action, []any) {
	const block, whole, flops, double = 128, 128 * algorithmRanks, 0, datatype.Double
	side := func(count int64) trace.Side { return trace.Side{Count: count, Unit: double.Size(), Type: double} }
	one, all, listed := side(block), side(whole), side(whole)
	listed.Counts = slices.Repeat([]int64{block}, algorithmRanks)
	list := slices.Repeat([]int{block}, algorithmRanks)
	call := map[trace.Kind]struct {
		send, recv trace.Side
		fields     []any
	}{
		trace.Bcast:         {all, all, []any{whole, root, double}},
		trace.Reduce:        {all, all, []any{whole, flops, root, double}},
		trace.Allreduce:     {all, all, []any{whole, flops, double}},
		trace.ReduceScatter: {listed, listed, []any{list, flops, double}},
		trace.Gather:        {one, one, []any{block, block, root, double, double}},
		trace.Scatter:       {one, one, []any{block, block, root, double, double}},
		trace.Allgather:     {one, one, []any{block, block, double, double}},
		trace.Alltoall:      {one, one, []any{block, block, double, double}},
		trace.Allgatherv:    {one, listed, []any{block, list, double, double}},
		trace.Alltoallv:     {listed, listed, []any{whole, list, whole, list, double, double}},
	}[kind]
	return trace.Action{Kind: kind, Send: call.send, Recv: call.recv}, call.fields
}

// callsInASecond estimates, from its messages, how many times smpirun replays a call in a second.
func callsInASecond(choice *collective.Choice, action *trace.Action) int {
	call, messages := collective.Call{Action: action, Size: algorithmRanks}, 0
	for call.Rank = range trace.Rank(algorithmRanks) {
		for _, op := range choice.Schedule(nil, call) {
			if op.Verb == collective.Send || op.Verb == collective.Isend {
				messages++
			}
		}
	}
	if choice.Survey(call).Density == collective.AtOnce {
		return 1 + atOnceInASecond/messages
	}
	return 1 + messagesInASecond/messages
}
