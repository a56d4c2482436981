package tui

import (
	"context"
	"path/filepath"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/replay/debug/command"
	"rankstep/replay/replaytest"
)

func TestMergedKeysAllCount(t *testing.T) {
	r := openRig(t, 80, 24, "example:ring")
	r.press("nnnnp")
	r.expect("step 3/")
	r.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("nnn"), Paste: true})
	r.expect("step 3/")
	r.press("?")
	r.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("n"), Alt: true}) // Escape, and n right after it
	r.expect("step 4/", "Pending requests")
}

func TestPrompt(t *testing.T) {
	r := openRig(t, 80, 24, "example:ring")
	r.press(":ste", "tab")
	r.expect("step [N] start the next action")
	r.press("2", "enter", ":", "enter")
	r.expect("step 4/")
	r.press(":goto 1", "enter", ":", "up", "up", "enter")
	r.expect("step 3/")
	r.press(":goto ", "tab", "tab", "enter")
	r.expect("Simulation time")
	r.press(":stpe", "enter")
	r.expect("did you mean step?")
}

func TestMouse(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "late.txt", lateSender))
	r.clickOn("send → 1")
	r.press("b")
	r.expect("late.txt:3")
	r.clickOn("Traffic")
	r.expect("Busiest links")
}

func TestWhatIfShowsInTheHeader(t *testing.T) {
	r := openRig(t, 80, 24, "example:buffering")
	r.press(":whatif unbuffered", "enter")
	r.expect("what if unbuffered", "✗ ")
}

func TestAKeyInterruptsALongMotion(t *testing.T) {
	r := startRig(t, 80, 24, Options{Trace: []string{writeFile(t, "long.txt", replaytest.AllToAll(128, 200).String())}})
	r.expect("step 0/?", "checking…")
	r.expect("No action has started yet")
	r.send(keyMessage("c"))
	r.expect("any key stops it", "Pending requests")
	r.expectNo("No action has started yet")
	r.send(keyMessage("q"))
	if r.debugger().session.Moving() || r.debugger().session.Engine().Done() {
		t.Fatal("the motion did not stop on its way")
	}
	r.expect("Interrupted.")
}

func TestLoadShowsProgressAndKeepsKeys(t *testing.T) {
	proceed := make(chan struct{})
	r := startRig(t, 80, 24, Options{Trace: []string{"example:ring"}, Commands: []string{"step 5"},
		Open: func(ctx context.Context, paths []string, progress func(done, total int64)) (*command.Interpreter,
			error) {
			progress(1<<20, 4<<20)
			<-proceed
			return openSession(ctx, paths, progress)
		}})
	r.expect("Reading example:ring", "25% of 4 MiB")
	r.press("nn")
	close(proceed)
	r.expect("step 7/")
}

func TestStartPageOpensOwnTrace(t *testing.T) {
	path := writeFile(t, "late.txt", lateSender)
	r := startRig(t, 80, 24, Options{})
	r.press("o", "nowhere.txt", "enter")
	r.expect("✗", "nowhere.txt")
	r.press("o", filepath.Dir(path)+"/l", "tab", "enter")
	r.expect("late.txt", "step 0/")
	r.press("ctrl+o")
	r.expect("open your own trace")
}

func TestTopLineTellsOfAnEstimate(t *testing.T) {
	openRig(t, 80, 24, writeFile(t, "derived.txt", "0 send 1 0 1 -1\n1 recv 0 0 1 -1\n")).
		expect("t 0.000000 s estimate")
}

func TestOnlyNewsMakesTheViewsAskAgain(t *testing.T) {
	r := openRig(t, 80, 24, "example:ring")
	host := r.debugger().host
	before := host.Revision
	r.send(woken{})
	if host.Revision != before {
		t.Error("an answer counts as news")
	}
	r.send(news{})
	if host.Revision == before {
		t.Error("news does not reach the views")
	}
}
