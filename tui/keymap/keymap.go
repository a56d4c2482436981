// Package keymap binds the keys that several parts of the screen share.
//
// A key is spelled once, in its binding. Handlers match against that binding, and the line of
// hints, the help and the lessons take its name from it. A key of only one view is bound in that
// view's file, and the keys of commands come from the command table.
package keymap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
)

// A Key is one key press, as Bubble Tea spells it.
type Key string

func (k Key) String() string { return string(k) }

// Is reports whether one of the bindings has the key.
func (k Key) Is(bindings ...key.Binding) bool { return key.Matches(k, bindings...) }

// Name is the key as the screen shows it.
func (k Key) Name() string { return cmp.Or(names[k], string(k)) }

var names = map[Key]string{"up": "↑", "down": "↓", "left": "←", "right": "→", " ": "space", "pgdown": "pgdn"}

// Sideways is -1 for a key that points left, 1 for one that points right, and otherwise 0.
func (k Key) Sideways() int {
	switch {
	case k.Is(Left):
		return -1
	case k.Is(Right):
		return 1
	}
	return 0
}

// Bind makes a binding that hints show by its first key.
func Bind(does string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(Key(keys[0]).Name(), does))
}

// As is a binding with another description, for a place where its key does something more specific.
func As(b key.Binding, does string) key.Binding {
	b.SetHelp(b.Help().Key, does)
	return b
}

// Pair joins two opposite bindings into one hint, such as "n/p step".
func Pair(first, second key.Binding, does string) key.Binding { return join("/", does, first, second) }

// Arrows joins the bindings of arrow keys into one hint, such as "↑↓ scroll".
func Arrows(does string, arrows ...key.Binding) key.Binding { return join("", does, arrows...) }

func join(separator, does string, bindings ...key.Binding) key.Binding {
	var keys, shown []string
	for _, b := range bindings {
		keys, shown = append(keys, b.Keys()...), append(shown, b.Help().Key)
	}
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(strings.Join(shown, separator), does))
}

// withLetters also shows the letters that stand in for arrow keys, as in "↑↓ jk".
func withLetters(arrows key.Binding) key.Binding {
	letters := slices.DeleteFunc(slices.Clone(arrows.Keys()), func(k string) bool { return len(k) > 1 })
	slices.Sort(letters)
	arrows.SetHelp(arrows.Help().Key+" "+strings.Join(letters, ""), arrows.Help().Desc)
	return arrows
}
