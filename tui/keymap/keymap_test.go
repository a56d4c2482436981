package keymap

import (
	"slices"
	"testing"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
)

func TestHintsAreSpelledFromTheKeys(t *testing.T) {
	for want, b := range map[string]key.Binding{
		"n/p":   Pair(Step, Back, ""),
		"↑↓ jk": withLetters(Arrows("", Up, Down)),
		"←→ hl": withLetters(ChangeRank),
		"space": As(NextPage, "answer"),
	} {
		if got := b.Help().Key; got != want {
			t.Errorf("the keys %q show as %q, want %q", b.Keys(), got, want)
		}
	}
}

// The screen sees a key first, so a command that shared one of these could never be run by it.
func TestNoCommandHasAKeyOfTheScreen(t *testing.T) {
	taken := slices.Concat(Screen(), []key.Binding{
		PageUp, PageDown, Home, End, PreviousPane, Plus, Minus, Fit, Vary, Interrupt, Suspend,
		NextPage, PreviousPage, ResetPage, Lessons,
	})
	for _, v := range Views {
		taken = append(taken, v.Binding)
	}
	for _, c := range command.Table {
		for _, k := range c.Keys {
			if Key(k.Key).Is(taken...) {
				t.Errorf("the key %q of %s is the screen's own", k.Key, c.Name)
			}
		}
	}
}
