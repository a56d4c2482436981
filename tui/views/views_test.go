package views

import (
	"strings"
	"testing"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracefile"
	"rankstep/tui/draw"
)

func TestSlowAnswerNeverHoldsUpAFrame(t *testing.T) {
	var f latestAnswer[int, string]
	proceed, wake := make(chan struct{}), make(chan struct{}, 1)
	slow := func() string { <-proceed; return "answer" }
	if _, current := f.get(1, wake, slow); current {
		t.Fatal("the answer came before the work")
	}
	close(proceed)
	<-wake
	if got, current := f.get(1, wake, nil); got != "answer" || !current {
		t.Errorf("got %q, current: %v", got, current)
	}
	defer func() {
		if report, _ := recover().(string); !strings.Contains(report, "planted") {
			t.Errorf("the panic came as %q", report)
		}
	}()
	f.get(2, wake, func() string { panic("planted") })
	<-wake
	f.get(2, wake, nil)
}

func TestGrowingHistoryIsCountedOnlyOnNews(t *testing.T) {
	tr, err := tracefile.Parse("long.txt", replaytest.AllToAll(128, 200).String())
	if err != nil {
		t.Fatal(err)
	}
	session, err := command.New(debug.Input{Trace: tr, Config: replay.DefaultConfig(tr.Ranks())})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	session.Start()
	tab := trafficTab{Host: &Host{Session: session}}
	var canvas draw.Canvas
	frame := func() trafficQuestion {
		tab.Draw(canvas.Area(80, 24))
		for tab.counting.pending != nil {
			tab.Draw(canvas.Area(80, 24))
		}
		return tab.counting.asked
	}
	asked, steps := frame(), session.History().Steps()
	for h := session.History(); h.Steps() == steps; time.Sleep(time.Millisecond) {
		if h.Done() {
			t.Fatal("the replay is too short for this test")
		}
	}
	if frame() != asked {
		t.Error("a frame without news leads to a new question")
	}
	tab.Revision++
	if frame() == asked {
		t.Error("news leads to no new question")
	}
}
