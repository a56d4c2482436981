package lesson

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rankstep/replay"
	"rankstep/replay/debug/command"
	"rankstep/trace/tracefile"
)

// head ends on line 9, with the text of a first page.
const head = `# Pair
## Trace
work: 0 compute 2e6
out:  0 send 1 0 125 0
in:   1 recv 0 0 200 0
      0 scatterv 1 2 1 0 1 1
deal: 1 scatterv 3 4 2 0 1 1
## Page
Text.
`

func read(t *testing.T, text string) *Lesson {
	t.Helper()
	l, err := Read(t.Context(), "pair.txt", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func spaced(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// The message is 1,016 B on the wire, and takes 100 µs × 1.9503 + 1,016 B ÷ (125 MB/s × 0.341987).
func TestFiguresAgreeWithAHandCalculation(t *testing.T) {
	for figure, want := range map[string]string{
		"ranks": "2", "outcome": "finishes", "messages": "2", "eager-limit": "65,536 B", "speed": "1 Gflop/s",
		"line in": "5", "text out": "0 send 1 0 125 0", "rank in": "1", "peer in": "0", "peer out": "1",
		"flops work": "2 Mflop",
		"count in":   "200", "item-size out": "8 B", "bytes out": "1,000 B", "count-for deal 1": "4",
		"bytes-for deal 0": "12 B",
		"rounds deal":      "1", "start out": "2 ms", "took work": "2 ms", "took out": "0 s", "end in": "2.219 ms",
		"waiting in": "2 ms", "latency in": "195 µs", "transfer in": "23.77 µs", "contention in": "0 s",
		"hop in":       "218.8 µs",
		"protocol out": "eager", "sender in": "0", "send-line in": "4", "get-count in": "125",
		"wire-bytes out": "1,016 B", "route-latency out": "100 µs", "route-bandwidth out": "125 MB/s",
		"latency-factor out": "1.95", "bandwidth-factor out": "0.342",
	} {
		if got := spaced(read(t, head+"{"+figure+"}").Pages[0].Text); got != "Text. "+want {
			t.Errorf("{%s} gives %q, want %q", figure, got, want)
		}
	}
}

func TestFiguresFollowTheWhatIfOfTheirPage(t *testing.T) {
	l := read(t, head+"{took work}\n## Faster\n{took work}, was {was took work}, {{sic}\ntype: whatif speed 4x")
	if first, second := spaced(l.Pages[0].Text), spaced(l.Pages[1].Text); first != "Text. 2 ms" ||
		second != "500 µs, was 2 ms, {sic}" {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestPartsStayHiddenUntilTheNextHideLine(t *testing.T) {
	l := read(t, head+"hide: Verdict, narration\n## B\nx\n## C\nx\nhide: narration\n## D\nx\nhide: nothing")
	for i, want := range []Hidden{{true, true}, {true, true}, {Narration: true}, {}} {
		if got := l.Pages[i].Hidden; got != want {
			t.Errorf("page %d hides %+v, want %+v", i+1, got, want)
		}
	}
}

func TestRepliesAsStudentsTypeThem(t *testing.T) {
	cycle := "# C\n## Trace\n0 recv 1 0 1\n1 recv 2 0 1\n2 recv 1 0 1\n" +
		"1 send 0 0 1\n1 send 2 0 1\n2 send 1 0 1\n## Page\nText.\n"
	for _, c := range []struct{ lesson, figure, right, wrong, unclear string }{
		{head, "took work", "2|2ms|2.0 ms|2000 us|2000 µs|0.002|2e-3 s|2.05|two|2,0|2,000 us|0,002|" +
			"about 2|~2|2 MS.|2 milliseconds|2 msec|2000 microseconds", "2 s|2us|2.2|0|200|0,2|2 seconds|none",
			"soon|2 apples|-2|about|."},
		{head, "took out", "0|0 ms|0.0|zero|None|no time", "0.001|1", "never"},
		{head, "bytes out", "1000|1,000|1000 B|1 kB|1000 bytes", "125|1001|1KiB", "many"},
		{head, "sender in", "0|rank 0|zero|Rank 0.", "1|rank 10|one", "0 1|0.5|0-1|mine"},
		{head, "protocol out", "eager|Eager|e|an eager send", "rendezvous|r|rendez-vous|a rendezvous",
			"yes|not eager|?"},
		{cycle, "outcome", "hangs|Hang.|it hangs|a deadlock", "finishes|aborts|it crashes",
			"no|it doesn't hang|hangs or aborts"},
		{cycle, "cycle", "1 2|2,1|ranks 1 and 2|1 2 1|1-2|1->2->1|2 → 1", "0 1 2|1|12|0-2", "all"},
	} {
		l := read(t, c.lesson+"answer: {"+c.figure+"}\nBecause.")
		for verdict, replies := range map[string]string{"right": c.right, "wrong": c.wrong, "unclear": c.unclear} {
			for text := range strings.SplitSeq(replies, "|") {
				p := Play(l)
				err := p.Predict(text)
				reply, _ := p.Reply()
				if reply.Right != (verdict == "right") || (err != nil) != (verdict == "unclear") ||
					p.Asking() != (err != nil) {
					t.Errorf("{%s}: %q should be %s, got %+v, %v", c.figure, text, verdict, reply, err)
				}
			}
		}
	}
}

var faulty = map[string]string{
	"":                                   ":1: the file is empty",
	"\n0 init\n":                         `:2: a lesson begins with "# Title"`,
	"# T\n## Page\nText":                 `:1: the lesson has no "## Trace"`,
	"# T\n## Trace\n0 init":              ":2: no page follows",
	"# T\n## Trace\n## P\nx":             ":2: the trace has no actions",
	"# T\n## Trace\n0 sned 1\n## P\nx":   ":3: ",
	"# T\n## Trace\nother.txt\n## P\nx":  ":3: expected an action",
	"# T\n## Trace\n64 init\n## P\nx":    ":3: a lesson has at most 64 ranks",
	"# T\n## Trace\na: 0 init\na:1 init": `:4: the label "a" is already on line 3`,
	// Each receive polls three million times.
	"# T\n## Trace\n" + strings.Repeat("0 recv 1 0 -1\n1 compute 4e17\n1 send 0 0 1\n",
		9) + "## P\nx": "takes too long",
	head + "## Trace":                       ":10: a lesson has one trace",
	head + "## Empty\n":                     ":10: this page has no text",
	head + "caf\xe9":                        ":10: this line is not UTF-8",
	head + "anwser: {total}":                `:10: "anwser:" is no directive; did you mean "answer:"?`,
	head + "\x1b[1m## Bold":                 ":10: this line has a control character",
	head + "press:":                         `:10: nothing follows "press:"`,
	head + "answer: {total}":                ":10: an explanation must follow",
	head + "answer: 3 ms\nSo.":              ":10: an answer is one figure",
	head + "answer: {speed}\nSo.":           ":10: {speed} can be shown, but not asked for",
	head + "\n{tok work}":                   `:11: there is no figure "tok"`,
	head + "{took}":                         ":10: write {took LABEL}",
	head + "{took wrok}":                    `:10: no line of the trace has the label "wrok"`,
	head + "{took work":                     `:10: a "{" is not closed`,
	head + "`n":                             ":10: a backquote is not closed",
	head + "{sender work}":                  ":10: {sender work}: the action is no receive",
	head + "{peer work}":                    ":10: {peer work}: the action names no single peer",
	head + "{count-for deal 2}":             ":10: expected a rank from 0 to 1",
	head + "{cycle}":                        ":10: {cycle}: no ranks wait",
	head + "view: hosts":                    `:10: there is no view "hosts"`,
	head + "hide: clocks":                   `:10: a page can hide verdict, narration or nothing, but not "clocks"`,
	head + "hide: verdict\nhide: narration": ":11: name all that the page hides on line 10",
	head + "start: goto nowhere":            ":10: ",
	head + "press: tab":                     `:10: a lesson cannot follow the key "tab"`,
	head + "press: 1":                       `:10: "1" leads to a state that this page has already been in`,
	head + "press: n n p":                   `:10: "p" leads to a state`,
	head + strings.Repeat("x", 2001):        ":10: a line has at most 2000 bytes",
	head + strings.Repeat("\n", 3e5):        "larger than 256 KiB",
	head + strings.Repeat("## P\nx\n", 200): ":408: a lesson has at most 200 pages",
}

func TestMistakesAreReportedByLine(t *testing.T) {
	for text, want := range faulty {
		if _, err := Read(t.Context(), "pair.txt", strings.NewReader(text)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", strings.TrimPrefix(text, head), err, want)
		}
	}
	_, err := Read(t.Context(), "pair.txt", strings.NewReader(head+"{a}\n## Next\n{b}"))
	if first, ok := errors.AsType[*Mistake](err); !ok || first.Line != 10 ||
		!strings.Contains(err.Error(), "\npair.txt:12: ") {
		t.Errorf("two mistakes give %v", err)
	}
}

func TestALessonTouchesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved")
	for _, line := range []string{"start: save " + path, "type: sav " + path, "type: :SAVE\t" + path,
		"start: source " + path,
		"start: edit", "press: e", "start: reload", "start: code", "press: q"} {
		if _, err := Read(t.Context(), "pair.txt", strings.NewReader(head+line)); err == nil ||
			!strings.Contains(err.Error(), ":10: a lesson cannot run") {
			t.Errorf("%s: got %v", line, err)
		}
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was written")
	}
	for _, name := range allowedCommands {
		if !slices.ContainsFunc(command.Table, func(c command.Command) bool { return c.Name == name }) {
			t.Errorf("%q is allowed, but is no command's full name", name)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = head + "\nMore µ {took in}\nanswer: {total}\nBecause.\npress: n w\n"
	want := read(t, text).Pages[0]
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, saved := range map[string]string{
		"crlf": strings.ReplaceAll(text, "\n", "\r\n"), "cr": strings.ReplaceAll(text, "\n", "\r"),
		"bom": "\ufeff" + text, "utf-16": utf16,
		"trailing blanks": strings.ReplaceAll(text, "\n", " \t\n"), "no last newline": strings.TrimSpace(text),
		"blank lines first": "\n\n" + text,
		"tabs":              strings.ReplaceAll(text, ": ", ":\t"),
		"capitals":          strings.NewReplacer("Trace", "TRACE", "answer", "Answer", "press", "Press").Replace(text),
		"fenced": strings.NewReplacer("## Trace\n", "## Trace\n```\n", "## Page", "```\n## Page").
			Replace(text),
	} {
		got := read(t, saved).Pages[0]
		if got.Text != want.Text || got.Answer.Text != want.Answer.Text || got.Explanation != want.Explanation ||
			!slices.Equal(got.Moves, want.Moves) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestTheCourseTakesItsFiguresFromTheEngine(t *testing.T) {
	typedFigure := regexp.MustCompile(`\d ?([mµun]?s|[kKM]?i?B|bytes|[kMG]?flop)\b`)
	for _, b := range Course() {
		for _, page := range parse(b.Source, &mistakes{}).pages {
			for _, l := range slices.Concat(page.text, page.explanation) {
				if typedFigure.MatchString(l.text) {
					t.Errorf("%s:%d has a typed figure: %s", b.Name, l.number, l.text)
				}
			}
		}
	}
}

func TestTheRepairThatTheHuntSuggestsWorks(t *testing.T) {
	b, err := Find("deadlock")
	if err != nil {
		t.Fatal(err)
	}
	written := parse(b.Source, &mistakes{})
	lines, early, late := strings.Split(written.trace, "\n"), written.labels["early"]-1, written.labels["late"]-1
	lines[early], lines[late] = lines[late], lines[early]
	tr, err := tracefile.Parse(b.Name, strings.Join(lines, "\n"))
	if err != nil {
		t.Fatal(err)
	}
	config := replay.DefaultConfig(tr.Ranks())
	config.Unbuffered = true
	if failure := replay.MustNew(tr, config).Run(context.Background()); failure != nil {
		t.Error(failure)
	}
}

func TestTheManualNamesEveryFigureAndView(t *testing.T) {
	manual, err := os.ReadFile("../../docs/lessons.md")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for name := range figureKinds {
		names = append(names, name)
	}
	for _, v := range views {
		names = append(names, v.name)
	}
	for _, name := range names {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}

// FuzzRead checks that a file is either refused by name, or can be opened on every page.
func FuzzRead(f *testing.F) {
	for _, b := range Course() {
		f.Add(b.Source)
	}
	f.Add(head + "start: until {line in}\nview: trace\nanswer: {was took in}\n`So`.\n" +
		"press: n w 2\n## Next\n{hop in}\ntype: whatif speed 2x")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Read(t.Context(), "fuzz.txt", strings.NewReader(text))
		if err != nil {
			if !strings.Contains(err.Error(), "fuzz.txt") {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		for p := Play(l); p.At < len(l.Pages); p.At++ {
			session, err := p.NewSession(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			start := p.Page().Start
			if got := StateOf(session, start.View, start.Overlay); got != start {
				t.Errorf("page %d opens as %+v, and was validated as %+v", p.At+1, got, start)
			}
			session.Close()
		}
	})
}
