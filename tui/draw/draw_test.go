package draw

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"rankstep/trace/table"
)

func picture(w, h int, paint func(Area)) string {
	var c Canvas
	paint(c.Area(w, h))
	return ansi.Strip(c.Frame(NewTheme(true)))
}

func TestPictures(t *testing.T) {
	table := func(a Area) {
		a.Table([]table.Column{{Title: "n", Right: true}, {Title: "none"}, {Title: "host", Spare: 1}, {Title: "what"}},
			[]Row{
				{Text(Plain, "7"), nil, Text(Plain, "alpha"), Text(Plain, "barrier")},
				{Text(Plain, "12"), nil, Text(Plain, "beta"), Text(Plain, "recv")},
			})
	}
	for name, c := range map[string]struct{ got, want string }{
		"a box": {picture(12, 3, func(a Area) {
			a.Box(Border{Title: Text(Bold, "Ab"), Note: Text(Faint, "1")}).Line(0, 0, Text(Red, "far too long a line"))
		}), "╭ Ab ─── 1 ╮\n│far too l…│\n╰──────────╯"},
		"control characters": {picture(12, 1, func(a Area) { a.Put(0, 0, Plain, "a\x1b[2J\tb\xff\u202e") }),
			"a\uFFFD[2J b\uFFFD\uFFFD"},
		"half a wide glyph": {picture(4, 1, func(a Area) { a.Put(0, 0, Plain, "日本"); a.Put(1, 0, Plain, "x") }),
			" x本"},
		"a table":        {picture(20, 3, table), " n  host   what\n 7  alpha  barrier\n12  beta   recv"},
		"a narrow table": {picture(9, 3, table), " n  what\n 7  barr…\n12  recv"},
	} {
		if c.got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", name, c.got, c.want)
		}
	}
}

func TestColumnsGiveWayInOrder(t *testing.T) {
	columns := []table.Column{{}, {Spare: 1}, {Loose: true}}
	row := Row{Text(Plain, strings.Repeat("a", 10)), Text(Plain, "spare"), Text(Plain, strings.Repeat("b", 40))}
	for room, want := range map[int][]int{
		70: {10, 5, 40}, 59: {10, 5, 40}, 51: {10, 5, 32}, 50: {10, 0, 38}, 24: {10, 0, 12}, 20: {9, 0, 9},
	} {
		if got := fitColumns(columns, []Row{row}, room); !slices.Equal(got, want) {
			t.Errorf("in %d cells the widths are %v, want %v", room, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	var got []string
	for _, line := range Text(Plain, "rank 1 waits for ").Add(Bold, "abcdefghijkl\npress up").Add(Plain, ".").Wrap(8) {
		got = append(got, strings.TrimSpace(picture(8, 1, func(a Area) { a.Line(0, 0, line) })))
	}
	if want := []string{"rank 1", "waits", "for", "abcdefgh", "ijkl", "press", "up."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoColourKeepsAttributes(t *testing.T) {
	theme := NewTheme(false)
	if theme[Red] != "" || theme[Red|Bold] != "\x1b[1m" || NewTheme(true)[Red] != "\x1b[31m" {
		t.Errorf("red is %q and bold red %q", theme[Red], theme[Red|Bold])
	}
}

func TestNothingOverflows(t *testing.T) {
	pieces := []string{"a", " ", "─", "日", "e\u0301", "\u0301", "👩‍🔬", "\x1b[31m", "\n", "\r", "\x9b", "\u009b", "\xe6"}
	random, theme := rand.New(rand.NewPCG(1, 2)), NewTheme(true)
	near := func() int { return random.IntN(16) - 3 }
	for range 2000 {
		var c Canvas
		w, h := 1+random.IntN(10), 1+random.IntN(4)
		whole := c.Area(w, h)
		for range 6 {
			text := ""
			for range random.IntN(8) {
				text += pieces[random.IntN(len(pieces))]
			}
			line, a := Text(Style(random.IntN(styles)), text), whole.Sub(near(), near()/4, near(), near())
			a.Box(Border{Title: line, Note: line}).Lines(line.Wrap(near()))
			a.Line(near(), near()/4, line)
		}
		rows := strings.Split(c.Frame(theme), "\n")
		if len(rows) != h {
			t.Fatalf("%d rows, want %d", len(rows), h)
		}
		for _, row := range rows {
			if ansi.StringWidth(row) > w || strings.ContainsFunc(ansi.Strip(row), unicode.IsControl) {
				t.Fatalf("row %q on a canvas %d wide", row, w)
			}
		}
	}
}
