package tui

import (
	"os"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/replay/debug/command"
	"rankstep/trace/examples"
	"rankstep/trace/table"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

var (
	openChoice = keymap.As(keymap.Enter, "open")
	openOwn    = keymap.Bind("open your own trace", "o")
)

// A startPage offers what can be opened when the command line names no trace.
type startPage struct {
	app     *app
	entries []entry
	list    widget.List
	path    widget.Prompt
	typed   string
	// failure says why the last choice could not be opened.
	failure error
}

// An entry is one choice of the start page. Entries of one section follow each other.
type entry struct {
	section, name, about string
	choose               func() tea.Cmd
}

func newStartPage(a *app) *startPage {
	p := &startPage{app: a}
	p.path = widget.Prompt{Label: "Trace file or folder: ", Complete: completePath,
		Submit: func(path string) { p.typed = path }}
	for _, example := range examples.All() {
		p.entries = append(p.entries, entry{"Examples", example.Name, example.Title, func() tea.Cmd {
			return p.load("example:" + example.Name)
		}})
	}
	p.entries = append(p.entries, courseEntry(a),
		entry{"Your own", "open…", "An index file, a merged trace or a folder of rank files.", p.askForPath})
	return p
}

func (p *startPage) open() tea.Cmd          { return nil }
func (p *startPage) close()                 {}
func (p *startPage) update(tea.Msg) tea.Cmd { return nil }

func (p *startPage) load(name string) tea.Cmd {
	return p.app.turnTo(newLoadPage(p.app, []string{name}, p))
}

func (p *startPage) askForPath() tea.Cmd {
	p.path.Begin("")
	return nil
}

func (p *startPage) handle(in widget.Input) tea.Cmd {
	p.failure = nil
	if p.path.Open {
		p.typed = ""
		p.path.Handle(in)
		if p.typed != "" {
			return p.load(command.ExpandHome(p.typed)) // a dropped file comes in quotes
		}
		return nil
	}
	moved := p.list.Handle(in)
	switch {
	case in.Is(openChoice), in.Click && moved:
		return p.entries[p.list.Cursor].choose()
	case in.Is(openOwn):
		return p.askForPath()
	case in.Is(keymap.Quit, keymap.Interrupt):
		return tea.Quit
	}
	return nil
}

func (p *startPage) draw(screen draw.Area) {
	const fullWidth, headingRows, footRows = 100, 3, 4
	screen.Clear()
	a := screen.Centre(fullWidth, headingRows+len(p.entries)+widget.BorderRows+footRows)
	heading, a := a.CutTop(headingRows)
	menu, foot := a.CutBottom(footRows)
	heading.Inset(1).Lines([]draw.Line{
		draw.Text(draw.Accent|draw.Bold, "rankstep").Add(draw.Plain, "  a time-travel debugger for MPI traces"),
		draw.Text(draw.Faint, "Step through a replay in both directions, and see who waits for whom and why."),
	})

	border := draw.Border{Title: draw.Text(draw.Bold, "Choose what to open"), Focused: !p.path.Open}
	columns := make([]table.Column, 3)
	if menu.W < fullWidth {
		columns[0].Spare = 1
	}
	p.list.Draw(menu, border, columns, len(p.entries), func(i int) draw.Row {
		e := p.entries[i]
		if i > p.list.Top && p.entries[i-1].section == e.section {
			e.section = ""
		}
		return draw.Row{draw.Text(draw.Faint, e.section), draw.Text(draw.Accent, e.name),
			draw.Text(draw.Plain, e.about)}
	})

	keys, below := foot.Inset(1).CutTop(1)
	if p.path.Open {
		p.path.Draw(keys)
		below.Line(0, 0, p.path.ChoiceLine(below.W))
		below.Line(0, 1, widget.HintLine(below.W, openChoice, widget.CompleteKey, keymap.Escape))
		return
	}
	choose := keymap.Arrows("choose", keymap.Up, keymap.Down)
	keys.Line(0, 0, widget.HintLine(keys.W, choose, openChoice, openOwn, keymap.Quit))
	if p.failure != nil {
		below.Lines(widget.ErrorLine(p.failure).Wrap(below.W))
	} else if menu.W < fullWidth { // the list may have cut it short
		below.Lines(draw.Text(draw.Faint, p.entries[p.list.Cursor].about).Wrap(below.W))
	}
}

// completePath lists the files and folders whose path begins as given.
func completePath(beginning string) (paths []string) {
	folder, stem := filepath.Split(beginning)
	entries, _ := os.ReadDir(filepath.Clean(command.ExpandHome(folder))) // a folder that cannot be read offers nothing
	for _, e := range entries {
		name := e.Name()
		if !strings.HasPrefix(name, stem) || stem == "" && strings.HasPrefix(name, ".") {
			continue
		}
		if e.IsDir() {
			name += "/"
		}
		paths = append(paths, folder+name)
	}
	return paths
}
