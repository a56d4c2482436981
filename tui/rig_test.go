package tui

import (
	"context"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/trace/tracefile"
)

// A rig drives the model as Bubble Tea would, without a terminal.
type rig struct {
	testing.TB
	app      *app
	messages chan tea.Msg
	quit     bool
}

func openSession(ctx context.Context, paths []string, progress func(done, total int64)) (*command.Interpreter, error) {
	t, err := tracefile.Load(paths, tracefile.Options{Context: ctx, Progress: progress})
	if err != nil {
		return nil, err
	}
	return command.New(debug.Input{Name: t.Name(), Trace: t, Config: replay.DefaultConfig(t.Ranks())})
}

func startRig(t testing.TB, width, height int, options Options) *rig {
	if options.Open == nil {
		options.Open = openSession
	}
	return newRig(t, width, height, newApp(t.Context(), options))
}

func newRig(t testing.TB, width, height int, a *app) *rig {
	r := &rig{TB: t, app: a, messages: make(chan tea.Msg)}
	t.Cleanup(func() { r.app.page.close() })
	r.start(r.app.Init())
	r.send(tea.WindowSizeMsg{Width: width, Height: height})
	return r
}

// openRig opens a trace, and waits for all that the background finds out about it.
func openRig(t testing.TB, width, height int, path string) *rig {
	r := startRig(t, width, height, Options{Trace: []string{path}, Mouse: true})
	r.settle()
	return r
}

func (r *rig) debugger() *debugger { return r.app.page.(*debugger) }

func (r *rig) settle() {
	r.Helper()
	r.until("the trace is open and checked", func() bool {
		d, open := r.app.page.(*debugger)
		return open && !d.session.Moving() && d.session.Findings() != nil && d.session.Stats() != nil
	})
}

func (r *rig) start(command tea.Cmd) {
	if command == nil {
		return
	}
	ended := r.Context().Done()
	go func() {
		select {
		case r.messages <- command():
		case <-ended:
		}
	}()
}

func (r *rig) send(message tea.Msg) {
	switch m := message.(type) {
	case tea.BatchMsg:
		for _, command := range m {
			r.start(command)
		}
	case tea.QuitMsg:
		r.quit = true
	default:
		_, command := r.app.Update(m)
		r.start(command)
		r.app.View()
	}
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.After(3 * time.Minute); !holds(); {
		select {
		case message := <-r.messages:
			r.send(message)
		case <-time.After(10 * time.Millisecond):
		case <-deadline:
			r.Fatalf("gave up waiting until %s:\n%s", what, r.text())
		}
	}
}

var namedKeys = func() map[string]tea.KeyType {
	keys := map[string]tea.KeyType{}
	for key := tea.KeyF20; key <= tea.KeyBackspace; key++ {
		keys[key.String()] = key
	}
	return keys
}()

// keyMessage is a key by its name, or else letters that arrive together.
func keyMessage(key string) tea.KeyMsg {
	if named, ok := namedKeys[key]; ok {
		return tea.KeyMsg{Type: named}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(key)}
}

// press sends each key once the motion of the one before has ended.
func (r *rig) press(keys ...string) {
	r.Helper()
	for _, key := range keys {
		r.send(keyMessage(key))
		r.until("the motion ends", func() bool {
			d, open := r.app.page.(*debugger)
			return !open || !d.session.Moving()
		})
	}
}

// clickOn clicks the first place where the screen shows a text.
func (r *rig) clickOn(text string) {
	r.Helper()
	r.expect(text)
	before, _, _ := strings.Cut(r.text(), text)
	x := ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:])
	r.send(tea.MouseMsg{X: x, Y: strings.Count(before, "\n"), Button: tea.MouseButtonLeft})
}

func (r *rig) text() string { return ansi.Strip(r.app.View()) }

// expect fails unless the screen comes to show all the texts. Runs of spaces count as one.
func (r *rig) expect(texts ...string) {
	r.Helper()
	deadline := time.Now().Add(5 * time.Second)
	for _, text := range texts {
		r.until(text, func() bool { return r.shows(text) || time.Now().After(deadline) })
		if !r.shows(text) {
			r.Fatalf("the screen lacks %q:\n%s", text, r.text())
		}
	}
}

func (r *rig) expectNo(text string) {
	r.Helper()
	if r.shows(text) {
		r.Fatalf("the screen shows %q:\n%s", text, r.text())
	}
}

func (r *rig) shows(text string) bool {
	return strings.Contains(strings.Join(strings.Fields(r.text()), " "), text)
}
