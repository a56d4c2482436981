package widget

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
	CompleteKey  = keymap.Bind("complete", "tab")
	completeBack = keymap.Bind("previous choice", "shift+tab")
	older        = keymap.Bind("older line", "up", "ctrl+p")
	newer        = keymap.Bind("newer line", "down", "ctrl+n")
	HistoryKeys  = keymap.Arrows("history", older, newer)
)

// A Prompt reads one line, with history and completion.
type Prompt struct {
	// Label stands before the line.
	Label string
	// Complete returns the whole lines that a beginning may become. It may be nil.
	Complete func(beginning string) []string
	// Submit gets the line when Enter is pressed.
	Submit func(line string)

	// Open is set from Begin until the line is submitted or abandoned.
	Open   bool
	editor textinput.Model

	history []string
	// recalled counts the lines back from the draft to the one that is shown.
	recalled int
	draft    string

	choices []string
	// chosen is the choice that Tab put on the line, or -1.
	chosen int
}

// Begin opens the prompt with the given text.
func (p *Prompt) Begin(text string) {
	p.editor = textinput.New()
	p.editor.CharLimit = maxPromptLength
	p.editor.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program
	p.editor.Cursor.SetMode(cursor.CursorStatic)
	p.editor.Focus()
	p.Open, p.recalled = true, 0
	p.set(text)
	p.suggest()
}

// Text is the line as it stands.
func (p *Prompt) Text() string { return p.editor.Value() }

func (p *Prompt) set(text string) {
	p.editor.SetValue(text)
	p.editor.CursorEnd()
}

func (p *Prompt) suggest() {
	p.choices, p.chosen = nil, -1
	if p.Complete != nil {
		p.choices = p.Complete(p.Text())
	}
}

// Handle edits, submits or abandons the line.
func (p *Prompt) Handle(in Input) {
	switch {
	case in.Mouse:
	case in.Is(keymap.Enter):
		line := strings.TrimSpace(p.Text())
		if line != "" {
			p.history = append(slices.DeleteFunc(p.history, func(old string) bool { return old == line }), line)
		}
		p.Open = false
		p.Submit(line)
	case in.Is(keymap.Escape, keymap.Interrupt), in.press.Type == tea.KeyBackspace && p.Text() == "":
		p.Open = false
	case in.Is(older):
		p.recall(1)
	case in.Is(newer):
		p.recall(-1)
	case in.Is(CompleteKey):
		p.choose(1)
	case in.Is(completeBack):
		p.choose(-1)
	default:
		p.editor, _ = p.editor.Update(in.press)
		p.suggest()
	}
}

func (p *Prompt) recall(by int) {
	if p.recalled == 0 {
		p.draft = p.Text()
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
func (p *Prompt) choose(by int) {
	n := len(p.choices)
	if n == 0 {
		return
	}
	common := commonPrefix(p.choices)
	if n == 1 && strings.TrimRight(common, "/:= ") == common {
		common += " " // the word is whole
	}
	if p.chosen < 0 && len(common) > len(p.Text()) {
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

// Draw paints the line, scrolled so that the cursor shows.
func (p *Prompt) Draw(a draw.Area) {
	_, a = a.CutLeft(a.Put(0, 0, draw.Accent|draw.Bold, p.Label))
	text := p.Text()
	column := draw.Width(string([]rune(text)[:p.editor.Position()]))
	shift := max(column-a.W+1, 0)
	a.Put(-shift, 0, draw.Plain, text)
	a.Sub(column-shift, 0, 1, 1).Emphasise(draw.Reverse)
}

// ChoiceLine lists the last word of each choice, from near the chosen one.
func (p *Prompt) ChoiceLine(width int) (line draw.Line) {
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
