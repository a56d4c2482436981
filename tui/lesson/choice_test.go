package lesson

import (
	"strings"
	"testing"
)

// choices has its first choice on line 10, and its answer on line 14.
const choices = head + `a) One
b) {ranks},
   no more
c) Three
answer: b
Count them.
a) Too few.
c) Too many.
`

func TestAWrongChoiceIsToldWhy(t *testing.T) {
	for reply, want := range map[string]string{
		"b":  "✓ Right: b) 2, no more. Count them.",
		"B)": "✓ Right: b) 2, no more. Count them.",
		"a":  "✗ Not a, but b) 2, no more. Too few.\nCount them.",
		"c":  "✗ Not c, but b) 2, no more. Too many.\nCount them.",
		"":   "The answer is b) 2, no more. Count them.",
	} {
		p := Play(read(t, choices))
		if p.Predict("d") == nil || !p.Choosing() {
			t.Error("d was taken for a choice")
		}
		err := p.Predict(reply)
		if verdict, explanation := p.Feedback(); err != nil || verdict+" "+explanation != want {
			t.Errorf("%q gives %q, %q, %v; want %q", reply, verdict, explanation, err, want)
		}
	}
}

func TestLetteredLinesAreProseUnlessTheAnswerIsALetter(t *testing.T) {
	page := read(t, head+"a) One\nb) Two\nanswer: {ranks}\na) So.").Pages[0]
	if page.Choices != nil || page.Text != "Text. a) One b) Two" || page.Explanation != "a) So." {
		t.Errorf("got %+v", page)
	}
}

func TestMistakesInChoicesAreReportedByLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"answer: b", "answer: d", `:14: answer: expected a, b or c, found "d"`},
		{"c) Three", "d) Three", ":13: choice: expected c), found d)"},
		{"c) Too many.", "", `:13: choice: below the answer, a line "c) text" must say why`},
		{"c) Too many.", "b) Yes.", ":17: explanation: b) is no wrong choice"},
		{"Count them.", "", ":14: answer: why b) is right must follow"},
		{"Text.", "", ":10: choice: a question must come before"},
	} {
		expectMistake(t, strings.Replace(choices, c.old, c.new, 1), c.want)
	}
	expectMistake(t, head+"answer: a\nSo.", ":10: answer: a letter needs 2 to 5 lines above it")
}
