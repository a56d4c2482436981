package tui

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// maxPromptLength is far above any command or path, and keeps a stray paste harmless.
const maxPromptLength = 4096

// The keys of a prompt, beside those of its line editor. Letters are text here.
var (
	completeKey  = keymap.Bind("complete", "tab")
	completeBack = keymap.Bind("previous choice", "shift+tab")
	older        = keymap.Bind("older line", "up", "ctrl+p")
	newer        = keymap.Bind("newer line", "down", "ctrl+n")
	historyKeys  = keymap.Arrows("history", older, newer)
)

// A prompt reads one line, with history and completion.
type prompt struct {
	label string
	// complete returns the whole lines that a beginning may become. It may be nil.
	complete func(beginning string) []string
	submit   func(line string)

	open   bool
	editor textinput.Model

	history []string
	// recalled counts the lines back from the draft to the one that is shown.
	recalled int
	draft    string

	choices []string
	// chosen is the choice that Tab put on the line, or -1.
	chosen int
}

// begin opens the prompt with the given text.
func (p *prompt) begin(text string) {
	p.editor = textinput.New()
	p.editor.CharLimit = maxPromptLength
	p.editor.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program
	p.editor.Cursor.SetMode(cursor.CursorStatic)
	p.editor.Focus()
	p.open, p.recalled = true, 0
	p.set(text)
	p.suggest()
}

// text is the line as it stands.
func (p *prompt) text() string { return p.editor.Value() }

func (p *prompt) set(text string) {
	p.editor.SetValue(text)
	p.editor.CursorEnd()
}

func (p *prompt) suggest() {
	p.choices, p.chosen = nil, -1
	if p.complete != nil {
		p.choices = p.complete(p.text())
	}
}

// handle edits, submits or abandons the line.
func (p *prompt) handle(in input) {
	switch {
	case in.mouse:
	case in.Is(keymap.Enter):
		line := strings.TrimSpace(p.text())
		if line != "" {
			p.history = append(slices.DeleteFunc(p.history, func(old string) bool { return old == line }), line)
		}
		p.open = false
		p.submit(line)
	case in.Is(keymap.Escape, keymap.Interrupt), in.press.Type == tea.KeyBackspace && p.text() == "":
		p.open = false
	case in.Is(older):
		p.recall(1)
	case in.Is(newer):
		p.recall(-1)
	case in.Is(completeKey):
		p.choose(1)
	case in.Is(completeBack):
		p.choose(-1)
	default:
		p.editor, _ = p.editor.Update(in.press)
		p.suggest()
	}
}

func (p *prompt) recall(by int) {
	if p.recalled == 0 {
		p.draft = p.text()
	}
	p.recalled = draw.Clamp(p.recalled+by, 0, len(p.history))
	if p.recalled == 0 {
		p.set(p.draft)
	} else {
		p.set(p.history[len(p.history)-p.recalled])
	}
	p.suggest()
}

// choose completes as far as the choices agree, and from there goes through them.
func (p *prompt) choose(by int) {
	n := len(p.choices)
	if n == 0 {
		return
	}
	common := commonPrefix(p.choices)
	if n == 1 && strings.TrimRight(common, "/:= ") == common {
		common += " " // the word is whole
	}
	if p.chosen < 0 && len(common) > len(p.text()) {
		p.set(common)
		p.suggest()
		return
	}
	p.chosen = (max(p.chosen, min(-by, 0)) + by + n) % n
	p.set(p.choices[p.chosen])
}

func commonPrefix(texts []string) string {
	common := texts[0]
	for _, text := range texts[1:] {
		for !strings.HasPrefix(text, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	return common
}

// draw paints the line, scrolled so that the cursor shows.
func (p *prompt) draw(a draw.Area) {
	_, a = a.CutLeft(a.Put(0, 0, draw.Accent|draw.Bold, p.label))
	text := p.text()
	column := draw.Width(string([]rune(text)[:p.editor.Position()]))
	shift := max(column-a.W+1, 0)
	a.Put(-shift, 0, draw.Plain, text)
	a.Sub(column-shift, 0, 1, 1).Emphasise(draw.Reverse)
}

// choiceLine lists the last word of each choice, from near the chosen one.
func (p *prompt) choiceLine(width int) (line draw.Line) {
	for i := max(p.chosen-2, 0); i < len(p.choices) && line.Width() <= width; i++ {
		style := draw.Faint
		if i == p.chosen {
			style = draw.Accent | draw.Reverse
		}
		choice := strings.TrimSpace(p.choices[i])
		word := choice[strings.LastIndexAny(strings.TrimSuffix(choice, "/"), " /")+1:]
		line = line.Join("  ", draw.Text(style, word))
	}
	return line
}
