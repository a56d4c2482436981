package checker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/groups"
	"rankstep/replay/history/historytest"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/unit"
)

// forms has every action. A capital letter after $ is a field to choose, and a form with a
// bar is an exchange: what a rank does, and what its peer does.
var forms = slices.Concat(
	each("send,isend,Ssend,ISsend,bsend,ibsend", "%s $P $T $N $Y"),
	each("recv,irecv", "%s $S $T $N $Y"),
	each("sendRecv,isendRecv", "%s $N $P $N $S $Y $Y"),
	each("send,isend,Ssend,bsend", "%s $P $T $N $Y|recv $S $T $N $Y"),
	each("wait $R $P $T,test $R $P $T,waitall 1", "isend $P $T $N $Y;%s|irecv $S $T $N $Y;wait $S $R $T"),
	each("wait $S $R $T,test $S $R $T,waitAny 2,testany,testall", "irecv $S $T $N $Y;%s|send $P $T $N $Y"),
	each("sendRecv $N $P $N $S $Y $Y", "%[1]s|%[1]s"),
	each("wait,test", "%s $R $P $T"), each("wait,test", "%s $S $R $T"),
	each("waitall,waitall 2,waitAny 2,testany,testall,testsome,Startall,Start $P $T 8 $Y,Start $R $T 8 $Y", "%s"),
	each("init,finalize,compute 1e6,sleep 0.5,location a.c $T,comm_size 2,comm_split,comm_dup", "%s"),
	each("iteration_in,iteration_out,migrate 8,IO - read 8", "%s"),
	each("Put,Get,Accumulate,Get_accumulate,Compare_and_swap,Rput,Rget,Raccumulate,Rget_accumulate", "%s $P 0 $N $Y"),
	each("fence,post,start,complete,wait,lock,unlock,lock_all,unlock_all,flush,flush_local,flush_all,flush_local_all",
		"Win_%s"),
	each(collectiveForms, "%s"), each(collectiveForms, "*%s"), each(collectiveForms, "*i%s;waitall 1"),
	each("*Win_fence,*ibarrier,*ibarrier;wait -333 -333 -779,wait -333 -333 -779,*ibcast $N $O $Y,ibarrier", "%s"),
)

// collectiveForms are made by all ranks alike where a star precedes them.
const collectiveForms = "barrier,bcast $N $O $Y,reduce $N 0 $O $Y,allreduce $N 0 $Y,scan $N 0 $Y,exscan $N 0 $Y," +
	"gather $N $N $O $Y $Y,scatter $N $N $O $Y $Y,allgather $N $N $Y $Y,alltoall $N $N $Y $Y,gatherv $N $V $O $Y $Y," +
	"scatterv $V $N $O $Y $Y,allgatherv $N $V $Y $Y,alltoallv 1000000 $V 1000000 $V $Y $Y,reducescatter $V 0 $Y"

func each(list, format string) []string {
	var all []string
	for item := range strings.SplitSeq(list, ",") {
		all = append(all, fmt.Sprintf(format, item))
	}
	return all
}

// compose reads bytes as a program of few ranks, tags and sizes, five bytes to a form. Most
// values make fields that fit together, so that a replay gets past its first lines.
func compose(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	ranks, framed := 1+int(data[0]%5), data[0] < 200
	var text strings.Builder
	all := func(action string) {
		for r := range ranks {
			fmt.Fprintln(&text, r, action)
		}
	}
	all("init")
	for b := data[1:]; len(b) >= 5; b = b[5:] {
		form, rank, peer := forms[int(b[0])%len(forms)], int(b[1])%ranks, int(b[1]/8)%ranks
		write := func(rank, peer int, actions string, odd byte) {
			count := []int{1, 0, 4, 100000}[b[2]%4]
			fields := map[string]any{"$R": rank, "$P": peer, "$S": peer, "$O": int(b[1]/8) % ranks, "$T": b[2] / 4 % 2,
				"$N": count, "$Y": 1}
			oddities := []struct {
				field string
				value int
			}{{"$S", -555}, {"$S", -555}, {"$S", -333}, {"$T", -444}, {"$N", 2}, {"$Y", 0}, {"$Y", -1}, {"$O", 0},
				{"$O", ranks}, {"$P", -333}, {"$P", ranks}, {"$S", -666}, {"$T", -7}, {"$N", -1}, {"$V", 0}}
			fields["$V"] = strings.Repeat(fmt.Sprint(count, " "), ranks)
			if i := int(odd / 4); i < len(oddities) {
				fields[oddities[i].field] = oddities[i].value
			}
			for action := range strings.SplitSeq(actions, ";") {
				fmt.Fprintln(&text, rank, field.ReplaceAllStringFunc(action, func(name string) string {
					return fmt.Sprint(fields[name])
				}))
			}
		}
		if call, together := strings.CutPrefix(form, "*"); together {
			for r := range ranks {
				write(r, peer, call, map[bool]byte{true: b[3], false: 255}[r == rank])
			}
			continue
		}
		mine, theirs, exchange := strings.Cut(form, "|")
		write(rank, peer, mine, b[3])
		if exchange {
			write(peer, rank, theirs, b[4])
		}
	}
	if framed {
		all("finalize")
	}
	return text.String()
}

var field = regexp.MustCompile(`\$[A-Z]`)

func FuzzPrograms(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 0))
	for form := range forms {
		data := make([]byte, 2+5*(1+random.IntN(6)))
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		data[1] = byte(form)
		f.Add(data, byte(form))
	}
	f.Fuzz(func(t *testing.T, data []byte, options byte) { exercise(t, compose(data), options) })
}

func FuzzText(f *testing.F) {
	for form := range forms {
		f.Add(compose([]byte{1, byte(form), 8, 0, 255, 255}), byte(0))
	}
	f.Add("# dialect: untagged\n0 Isend 1 8\n0 wait\n1 Irecv 0 8\n1 test\n1 waitAll\n", byte(0))
	f.Fuzz(exercise)
}

// exercise replays and checks a text, if it is a trace of modest size. The bits of options change the config.
func exercise(t *testing.T, text string, options byte) {
	tr, err := tracefile.Parse("t.txt", text)
	if err != nil || tr.Ranks() > 64 {
		return
	}
	defer func() {
		if t.Failed() {
			t.Log("\n" + text)
		}
	}()
	config := replay.DefaultConfig(tr.Ranks())
	config.Unbuffered, config.SyncCollectives = options&1 != 0, options&2 != 0
	config.Settings.FinalBarrier = options&4 != 0
	config.SyncIbarrier = true // as it is for the checker
	if options&8 != 0 {
		config.Settings.AsyncLimit = 10
	}
	if grouping, err := groups.Parse(tr, "0,1"); err == nil && options&16 != 0 {
		tr = grouping.Apply()
	}
	var ended *replay.Engine
	for _, config.Lenient = range []bool{true, false} {
		for _, config.Network = range []network.Mode{network.Instant, network.Shared} {
			ended = replayTwice(t, tr, config)
		}
	}
	if h := historytest.Run(replay.MustNew(tr, config)); h.Now() != ended.Now() ||
		(h.Failure() == nil) != (ended.Failure() == nil) {
		t.Errorf("the history ends at %v with %v, and the replay at %v with %v", h.Now(), h.Failure(), ended.Now(),
			ended.Failure())
	}
	report, err := checker.Check(context.Background(), tr, config)
	if err != nil {
		t.Fatal(err)
	}
	printed := report.Text("")
	if _, err := json.Marshal(report); err != nil || strings.Contains(printed, "%!") && !strings.Contains(text, "%") {
		t.Errorf("the report cannot be printed: %v\n%s", err, printed)
	}
	checkReport(t, report, ended.Failure())
}

// replayTwice runs to the end, and once more from a snapshot taken on the way.
func replayTwice(t *testing.T, tr *trace.Trace, config replay.Config) *replay.Engine {
	e := replay.MustNew(tr, config)
	var now unit.Seconds
	e.Observe(func(replay.Event) {
		if !(e.Now() >= now) {
			t.Fatalf("the clock goes from %v to %v", now, e.Now())
		}
		now = e.Now()
	})
	budget := replay.Work(1e6 * (1 + tr.Actions()))
	e.RunTo(replay.Position{Step: replay.Step(tr.Actions() / 2), Move: 1}, budget)
	second := e.Clone()
	e.RunTo(replay.Last, budget)
	second.RunTo(replay.Last, budget)
	if !e.Done() && e.Now() > 1e4 {
		t.Skip("a receive of unknown size polls through hours of simulated time, as in SimGrid")
	} else if !e.Done() {
		t.Fatalf("the replay does not end: it is at %v", e.Position())
	}
	if e.Position() != second.Position() || e.Now() != second.Now() ||
		fmt.Sprint(e.Failure()) != fmt.Sprint(second.Failure()) {
		t.Fatalf("the replay ends at %v, %v with %v, but from a snapshot at %v, %v with %v",
			e.Position(), e.Now(), e.Failure(), second.Position(), second.Now(), second.Failure())
	}
	return e
}

// checkReport holds a report against what stopped the replay.
func checkReport(t *testing.T, report *diagnose.Report, failure *replay.Failure) {
	if failure != nil && failure.Reason == replay.Endless {
		return // only a timed replay meets this
	}
	stops := slices.ContainsFunc(report.Findings, func(f diagnose.Finding) bool { return f.Stops })
	if report.Completed != (failure == nil) || stops == report.Completed ||
		stops && report.Verdict.ExitStatus(false) == 0 {
		t.Errorf("the replay ends with %v, but the report is:\n%s", failure, report.Text(""))
	}
	for _, f := range report.Findings {
		advised := f.Hint != "" || f.Severity == diagnose.Unsure && report.Advice != ""
		if f.Message == "" || f.Count < 1 || len(f.Places) == 0 || !advised && f.Kind != diagnose.BadLine {
			t.Errorf("a finding is incomplete: %+v", f)
		}
	}
}
