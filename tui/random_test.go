package tui

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"rankstep/replay/debug/command"
	"rankstep/replay/replaytest"
	"rankstep/trace/examples"
)

func writeFile(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRandomInputNeverBreaksTheFrame(t *testing.T) {
	traces := map[string]string{
		"start page": "",
		"one action": writeFile(t, "one.txt", "0 init\n"),
		"many ranks": writeFile(t, "halo.txt", replaytest.Halo(256, 10).String()),
		"random":     writeFile(t, "random.txt", replaytest.Random(7, replaytest.Options{}).String()),
		"odd text": writeFile(t, "日本\x1b[2J.txt",
			"0 init\n2 init\n0 location \x1b]0;x\a.c 3\n0 barrier\n0 sned\x1b[2J 1\n"),
	}
	for _, example := range examples.All() {
		traces[example.Name] = "example:" + example.Name
	}
	for name, path := range traces {
		t.Run(name, func(t *testing.T) {
			options := Options{Mouse: true}
			if path != "" {
				options.Trace = []string{path}
			}
			r := startRig(t, 80, 24, options)
			if path != "" {
				r.settle()
			}
			random := rand.New(rand.NewPCG(*seed, uint64(len(name))))
			for range *presses {
				r.send(randomInput(random, r.app))
				select {
				case message := <-r.messages:
					r.send(message)
				default:
				}
				checkFrame(t, r.app)
			}
		})
	}
}

var (
	seed    = flag.Uint64("seed", 1, "of the random input")
	presses = flag.Int("presses", 400, "random inputs for each trace")
)

var randomKeys = func() []string {
	keys := strings.Fields(`1 2 3 4 5 6 1 2 3 4 5 6 n n n up down left right pgup pgdown home end tab tab tab shift+tab
		esc esc enter enter backspace z v t o x i + - 0 : 日`)
	for _, c := range command.Table {
		for _, k := range c.Keys {
			keys = append(keys, k.Key)
		}
	}
	return keys
}()

var randomCommands = []string{
	"ranks", "requests", "collective", "goto 0.001s", "goto 7", "break if rank ==", "break send", "nonsense",
	"whatif unbuffered", "whatif reset",
}

func randomInput(random *rand.Rand, a *app) tea.Msg {
	switch random.IntN(20) {
	case 0:
		return tea.WindowSizeMsg{Width: 1 + random.IntN(12), Height: 1 + random.IntN(12)}
	case 1, 2:
		return tea.WindowSizeMsg{Width: 1 + random.IntN(220), Height: 1 + random.IntN(60)}
	case 3, 4:
		button := []tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelUp,
			tea.MouseButtonWheelDown}[random.IntN(3)]
		return tea.MouseMsg{X: random.IntN(a.width), Y: random.IntN(a.height), Button: button}
	case 5:
		return keyMessage(":" + randomCommands[random.IntN(len(randomCommands))])
	}
	return keyMessage(randomKeys[random.IntN(len(randomKeys))])
}

func checkFrame(t *testing.T, a *app) {
	t.Helper()
	rows := strings.Split(a.View(), "\n")
	if len(rows) != a.height {
		t.Fatalf("%d rows on a screen of %d", len(rows), a.height)
	}
	for _, row := range rows {
		if ansi.StringWidth(row) > a.width ||
			strings.ContainsFunc(styleSequence.ReplaceAllString(row, ""), unicode.IsControl) {
			t.Fatalf("row %q on a screen %d wide", row, a.width)
		}
	}
}

var styleSequence = regexp.MustCompile("\x1b\\[[0-9;]*m")
