package tui

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/datatype"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/future"
	"rankstep/trace/unit"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// progressInterval also delays the first progress frame, so that a small trace opens without a flash.
const progressInterval = 50 * time.Millisecond

// A loadPage shows the progress of loadResult a trace.
type loadPage struct {
	app   *app
	trace []string
	// origin is the page that asked for the trace, or nil if the command line did.
	origin *startPage

	cancel      context.CancelFunc
	done, total atomic.Int64
	ticks       int
	typedAhead  []widget.Input
}

type (
	loadTick struct{ page *loadPage }
	loaded   struct {
		page   *loadPage
		result *future.Future[loadResult]
	}
	loadResult struct {
		session *command.Interpreter
		err     error
	}
)

func newLoadPage(a *app, trace []string, origin *startPage) *loadPage {
	return &loadPage{app: a, trace: trace, origin: origin}
}

func (p *loadPage) open() tea.Cmd {
	ctx, cancel := context.WithCancel(p.app.ctx)
	p.cancel = cancel
	open := p.app.options.Open
	progress := func(done, total int64) {
		p.done.Store(done)
		p.total.Store(total)
	}
	// The result is read in update, where Bubble Tea restores the terminal if the load has panicked.
	load := future.New(nil, func() (r loadResult) {
		r.session, r.err = open(ctx, p.trace, progress)
		return r
	})
	return tea.Batch(p.tick(), func() tea.Msg {
		<-load.Start()
		return loaded{p, load}
	})
}

// close abandons a load that has not ended.
func (p *loadPage) close() {
	if p.cancel != nil {
		p.cancel()
	}
}

func (p *loadPage) tick() tea.Cmd {
	return tea.Tick(progressInterval, func(time.Time) tea.Msg { return loadTick{p} })
}

func (p *loadPage) handle(in widget.Input) tea.Cmd {
	// After a colon or a slash, q is a letter of some command.
	leaving := in.Is(keymap.Quit) && len(p.typedAhead) == 0 || in.Is(keymap.Escape)
	switch {
	case leaving && p.origin != nil:
		return p.app.turnTo(p.origin)
	case leaving, in.Is(keymap.Interrupt):
		return tea.Quit
	}
	p.typedAhead = append(p.typedAhead, in)
	return nil
}

func (p *loadPage) update(message tea.Msg) tea.Cmd {
	switch m := message.(type) {
	case loadTick:
		if m.page == p {
			p.ticks++
			return p.tick()
		}
	case loaded:
		if m.page == p {
			return p.finish(m.result.Wait())
		}
	}
	return nil
}

func (p *loadPage) finish(o loadResult) tea.Cmd {
	switch {
	case o.err == nil:
		p.cancel = nil // the session may go on using the context, to reload
		opened := p.app.turnTo(newDebugger(p.app, o.session, p.app.options.Commands))
		p.app.options.Commands = nil
		p.app.paint()
		return tea.Batch(opened, p.app.handle(p.typedAhead))
	case p.origin != nil:
		p.origin.failure = o.err
		return p.app.turnTo(p.origin)
	}
	p.app.failure = o.err
	return tea.Quit
}

func (p *loadPage) draw(screen draw.Area) {
	screen.Clear()
	if p.ticks == 0 {
		return
	}
	a := screen.Centre(56, 5)
	a.Line(0, 0, draw.Text(draw.Accent, widget.Spinner(p.ticks)).Add(draw.Plain, " Reading ").
		Add(draw.Bold, strings.Join(p.trace, " ")))
	done, total := p.done.Load(), p.total.Load()
	if total > 0 {
		share := float64(done) / float64(total)
		a.Line(0, 2, widget.Gauge(share, a.W))
		a.Right(4, draw.Text(draw.Faint, widget.Percent(share)+" of "+unit.RoundBytes(datatype.Bytes(total))))
	} else if done > 0 {
		a.Right(4, draw.Text(draw.Faint, unit.RoundBytes(datatype.Bytes(done))))
	}
	a.Line(0, 4, widget.HintLine(a.W, keymap.As(keymap.Escape, "cancel")))
}
