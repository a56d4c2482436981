package lesson

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/tui/keymap"
)

// Instructions for what only the screen knows of: that the student is typing a reply,
// or that more of the page is out of sight.
var (
	WhileReplying = "Press " + quoted(keymap.Enter) + " when done, or " + quoted(keymap.Escape) +
		". An empty answer shows the right one."
	WhileReading = "Press " + quoted(keymap.NextPage) + " to read on."
)

func quoted(b key.Binding) string { return "`" + b.Help().Key + "`" }

// Instruction says what to do next in a debugger's state. Backquotes enclose what is to stand out.
func (p *Player) Instruction(now State) string {
	page, next := p.Page(), quoted(keymap.NextPage)
	moves, astray := page.Remaining(now)
	reset := ""
	if astray {
		reset = " " + quoted(keymap.ResetPage) + " resets the page."
	}
	switch {
	case p.Choosing():
		return "Choose with one key: " + page.Answer.Form + "." + reset
	case p.Asking():
		return "Type your answer (" + page.Answer.Form + ")." + reset
	case astray && len(page.Moves) > 0:
		return fmt.Sprintf("You have left the page's path. Press %s to get back, or %s to skip it.",
			quoted(keymap.ResetPage), next)
	case len(moves) > 0:
		return describeMoves(moves)
	case !p.OnLastPage():
		return "Press " + next + " to go on." + reset
	}
	score := ""
	if right, questions := p.Score(); questions > 0 {
		score = fmt.Sprintf("You predicted %d of %d. ", right, questions)
	}
	if following, ok := p.Next(); ok {
		return fmt.Sprintf("%sPress %s for lesson %d.", score, next, following.Number)
	}
	if p.Number == 0 {
		return fmt.Sprintf("%sPress %s for more lessons, or %s to quit.", score, next, quoted(keymap.Quit))
	}
	return score + "Press " + next + " to open a trace of your own."
}

// describeMoves names the next move, and how often it comes in a row.
func describeMoves(moves []Move) string {
	next, times := moves[0], 1
	if next.Key == "" {
		return "Type `" + keymap.TypeCommand.Help().Key + next.Command + "` and press " + quoted(keymap.Enter) + "."
	}
	for times < len(moves) && moves[times].Key == next.Key {
		times++
	}
	press := "Press `" + next.Key.Name() + "` (" + next.Does + ")"
	switch times {
	case 1:
		return press + "."
	case 2:
		return press + " twice."
	}
	return fmt.Sprintf("%s %d times.", press, times)
}

// Feedback compares the student's reply with the answer to the open page's question, and explains.
func (p *Player) Feedback() (verdict, explanation string) {
	reply, _ := p.Reply()
	page := p.Page()
	answer := page.Answer.Text
	if right, found := page.choice(answer); found {
		answer += ") " + strings.TrimSuffix(strings.ReplaceAll(right.Text, "`", ""), ".")
	}
	picked, isChoice := page.choice(reply.Text)
	switch {
	case reply.Right:
		return "✓ Right: " + answer + ".", page.Explanation
	case isChoice:
		return "✗ Not " + picked.Letter + ", but " + answer + ".", picked.WhyNot + "\n" + page.Explanation
	case reply.Text != "":
		return "✗ You said " + reply.Text + "; the replay says " + answer + ".", page.Explanation
	default:
		return "The answer is " + answer + ".", page.Explanation
	}
}

// BeginsReply reports whether a key is the first of a reply to an open question. Nearly every
// letter is, or a student who types "rank 1" would run four commands. Among choices, a letter is the whole reply.
func (p *Player) BeginsReply(k keymap.Key) bool {
	lower := keymap.Key(strings.ToLower(k.String()))
	if p.Choosing() {
		return len(lower) == 1 && strings.Contains(choiceLetters, string(lower))
	}
	return p.Asking() && replyStart.MatchString(k.String()) &&
		!lower.Is(keymap.Quit, keymap.ResetPage) && !k.Is(keymap.Lessons)
}

var replyStart = regexp.MustCompile(`^[0-9A-Za-z.~]$`)

// Hints puts the lesson's keys before the others, and leaves out those that the lesson takes for itself.
func (p *Player) Hints(others []key.Binding) []key.Binding {
	next := keymap.NextPage
	if p.Asking() {
		next = keymap.As(next, "answer")
	}
	others = slices.DeleteFunc(others, func(b key.Binding) bool {
		first := keymap.Key(b.Keys()[0])
		return first.Is(next) || p.BeginsReply(first)
	})
	return append([]key.Binding{next, keymap.PreviousPage, keymap.ResetPage, keymap.Lessons}, others...)
}
