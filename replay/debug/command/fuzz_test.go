package command_test

import (
	"strings"
	"testing"

	"rankstep/replay/debug/command"
	"rankstep/trace/wording"
)

// fuzzed are small traces that end in different ways.
var fuzzed = []string{"example:deadlock", "example:imbalance", "example:ring"}

// touchesFiles reports whether a line may name a command that reads or writes a file of its choice.
func touchesFiles(line string) bool {
	words := strings.Fields(strings.ToLower(line))
	for _, name := range []string{"save", "source", "edit"} {
		if len(words) > 0 && words[0] != "s" && strings.HasPrefix(name, words[0]) {
			return true
		}
	}
	return false
}

// FuzzCommands runs scripts. None may panic, or print what a terminal would obey.
func FuzzCommands(f *testing.F) {
	for i, c := range command.Table {
		f.Add(uint8(i), "goto 9\n"+c.Name+"\ngoto end\n"+c.Name+" 1")
	}
	for i, script := range []string{
		"break recv if rank in 0..3 && bytes > 1KiB\nignore 1 2\nc\nrc\nbreakpoints",
		"goto 7.2\nbookmark here\nwhatif speed 2x\ngoto here\nundo",
		"whatif groups 0-1/2-3\nrounds\nwhatif algorithm allreduce=rdb\nwhatif eager-limit 1\nwhy",
		"goto 1.5ms\nselect :9\nmatch\nfilter 0-1,3\npin 2\nsearch tag 4\nworst rank 1",
		"whatif latency 1us\nwhatif bandwidth 10Gbps\ngoto collective 1\nmessage 3\nqueues all",
	} {
		f.Add(uint8(i), script)
	}
	f.Fuzz(func(t *testing.T, example uint8, script string) {
		s := openFile(t, fuzzed[int(example)%len(fuzzed)])
		for line := range strings.Lines(script) {
			if touchesFiles(line) {
				continue
			}
			s.Complete(line)
			var out strings.Builder
			_ = s.Script(t.Context(), []string{line, "where", "ranks"}, nil, &out) // most lines are mistakes
			if text := strings.ReplaceAll(out.String(), "\n", ""); text != wording.Printable(text) {
				t.Errorf("%q prints a control character: %q", line, text)
			}
		}
	})
}
