package widget

import (
	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/keymap"
)

// An Input is one key press or one use of the mouse.
type Input struct {
	// Key is the key's name. The wheel counts as up and down.
	keymap.Key
	// press is the key as the prompt's line editor wants it.
	press tea.KeyMsg
	// X and Y are where the mouse was, if Mouse is set.
	X, Y  int
	Mouse bool
	// Click is set for the left button.
	Click bool
}

// SplitInput splits a message into single inputs. Keys that the terminal delivers together
// arrive as one message, which would match no binding and so lose steps.
func SplitInput(message tea.Msg) []Input {
	switch m := message.(type) {
	case tea.KeyMsg:
		return keyInputs(m)
	case tea.MouseMsg:
		in := Input{X: m.X, Y: m.Y, Mouse: true, Click: m.Button == tea.MouseButtonLeft}
		in.Key = wheelKeys[m.Button]
		if m.Action == tea.MouseActionPress && (in.Click || in.Key != "") {
			return []Input{in}
		}
	}
	return nil
}

var wheelKeys = map[tea.MouseButton]keymap.Key{
	tea.MouseButtonWheelUp:   keymap.Key(tea.KeyUp.String()),
	tea.MouseButtonWheelDown: keymap.Key(tea.KeyDown.String()),
}

func keyInputs(m tea.KeyMsg) (split []Input) {
	add := func(press tea.KeyMsg) { split = append(split, Input{Key: keymap.Key(press.String()), press: press}) }
	if m.Paste {
		return []Input{{press: m}} // pasted text is no key
	}
	if m.Alt { // Escape and a key that followed it closely
		add(tea.KeyMsg{Type: tea.KeyEsc})
		m.Alt = false
	}
	switch m.Type {
	case tea.KeyRunes:
		for _, r := range m.Runes {
			add(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
	case tea.KeyCtrlJ: // Enter, typed before the terminal was made raw
		add(tea.KeyMsg{Type: tea.KeyEnter})
	default:
		add(m)
	}
	return split
}
