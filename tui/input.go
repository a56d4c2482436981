package tui

import tea "github.com/charmbracelet/bubbletea"

// An input is one key press or one use of the mouse.
type input struct {
	// key is Bubble Tea's name for the key, or click. The wheel counts as up and down.
	key string
	// press is the key as the prompt's line editor wants it.
	press tea.KeyMsg
	// x and y are where the mouse was, if mouse is set.
	x, y  int
	mouse bool
}

const (
	click = "click"
	paste = "paste"
)

// inputs splits a message into single inputs. Keys that the terminal delivers together
// arrive as one message, which would match no binding and so lose steps.
func inputs(message tea.Msg) []input {
	switch m := message.(type) {
	case tea.KeyMsg:
		return keyInputs(m)
	case tea.MouseMsg:
		key := map[tea.MouseButton]string{
			tea.MouseButtonLeft: click, tea.MouseButtonWheelUp: "up", tea.MouseButtonWheelDown: "down",
		}[m.Button]
		if key != "" && m.Action == tea.MouseActionPress {
			return []input{{key: key, x: m.X, y: m.Y, mouse: true}}
		}
	}
	return nil
}

func keyInputs(m tea.KeyMsg) (split []input) {
	add := func(press tea.KeyMsg) { split = append(split, input{key: press.String(), press: press}) }
	if m.Paste {
		return []input{{key: paste, press: m}}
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

// sideways is -1 for a key that points left, 1 for one that points right, and otherwise 0.
func sideways(key string) int {
	return count(key == "right" || key == "l") - count(key == "left" || key == "h")
}
