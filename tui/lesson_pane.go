package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rankstep/tui/draw"
	"rankstep/tui/lesson"
)

const (
	// lessonRows is the room for a page's text at 80×24, which leaves the view usefulRows.
	lessonRows = 5
	usefulRows = 12
	// readableWidth keeps the lines short on a wide screen.
	readableWidth = 100
)

// place puts the pane above the view. It keeps its height from page to page, so that the view
// stays still, unless a long page finds room to spare.
func (p *lessonPane) place(body draw.Area) draw.Area {
	const otherRows = borderRows + 1 // and the instruction
	room := max(body.H-usefulRows-otherRows, min(lessonRows, body.H/3), 1)
	text := p.text(min(textWidth(body), readableWidth), room)
	p.rows = min(max(len(text), lessonRows), room)
	p.top = clamp(p.top, 0, len(text)-1)
	p.unread = max(len(text)-p.top-p.rows, 0)

	pane, rest := stack(body, p.rows+otherRows)
	inside := pane.Box(p.border()).Inset(1)
	inside.Lines(text[p.top : len(text)-p.unread])
	inside.Line(0, p.rows, draw.Text(draw.Accent|draw.Bold, "▶ ").Join("", p.instruction()))
	return rest
}

func (p *lessonPane) border() draw.Border {
	name := p.player.Title
	if p.player.Number > 0 {
		name = fmt.Sprint("Lesson ", p.player.Number)
	}
	return draw.Border{
		Title: draw.Text(draw.Magenta|draw.Bold, name).Join(": ", title(p.player.Page().Heading)),
		Note:  faint(fmt.Sprintf("page %d of %d", p.player.At+1, len(p.player.Pages))),
	}
}

// text is the page's text. After a prediction come the verdict and the explanation, and the
// question stays only if there are rows for all.
func (p *lessonPane) text(width, rows int) []draw.Line {
	page := p.player.Page()
	text := either(page.Answer == nil, marked, markedQuestion)(page.Text).Wrap(width)
	reply, replied := p.player.Reply()
	if !replied {
		return text
	}
	verdict := title("The answer is " + page.Answer.Text + ".")
	if reply.Right {
		verdict = draw.Text(draw.Good|draw.Bold, "✓ Right: "+page.Answer.Text+".")
	} else if reply.Text != "" {
		verdict = draw.Text(draw.Warning|draw.Bold, "✗ You said "+reply.Text+"; the replay says "+page.Answer.Text+".")
	}
	outcome := append(verdict.Wrap(width), marked(page.Explanation).Wrap(width)...)
	return either(len(text)+len(outcome) <= rows, append(text, outcome...), outcome)
}

// closingMarks moves a backquote past the punctuation after it, which would otherwise wrap alone.
var closingMarks = regexp.MustCompile("`([^`]*)`([.,:;]*)")

// marked makes what stands between backquotes stand out.
func marked(text string) (line draw.Line) {
	for i, part := range strings.Split(closingMarks.ReplaceAllString(text, "`$1$2`"), "`") {
		line = line.Add(either(i%2 == 1, draw.Accent|draw.Bold, draw.Plain), part)
	}
	return line
}

// lastQuestion cuts a text around the last sentence that asks something.
var lastQuestion = regexp.MustCompile("(?s)^(.*(?:\\. |\\n))([^`\\n]*\\?)(.*)$")

// markedQuestion also makes the question stand out from what leads up to it.
func markedQuestion(text string) draw.Line {
	parts := lastQuestion.FindStringSubmatch(text)
	if parts == nil {
		return marked(text)
	}
	return slices.Concat(marked(parts[1]), title(parts[2]), marked(parts[3]))
}

// instruction says what to do next, in whatever state the debugger is.
func (p *lessonPane) instruction() draw.Line {
	page := p.player.Page()
	moves, astray := page.Remaining(p.state())
	reset := either(astray, " `x` resets the page.", "")
	switch {
	case p.prompt.open && p.prompt != &p.command && p.prompt != &p.search:
		return marked("Press `enter` when done, or `esc`. An empty answer shows the right one.")
	case p.unread > 0:
		return marked("Press `space` to read on.")
	case p.player.Asking():
		return marked("Type your answer (" + page.Answer.Form + ")." + reset)
	case astray && len(page.Moves) > 0:
		return marked("You have left the page's path. Press `x` to get back, or `space` to skip it.")
	case len(moves) > 0:
		return describeMoves(moves)
	case !p.onLastPage():
		return marked("Press `space` to go on." + reset)
	}
	score := ""
	if right, questions := p.player.Score(); questions > 0 {
		score = fmt.Sprintf("You predicted %d of %d. ", right, questions)
	}
	switch number := p.player.Number; number {
	case 0:
		return marked(score + "Press `space` for more lessons, or `q` to quit.")
	case len(lesson.Course()):
		return marked(score + "Press `space` to open a trace of your own.")
	default:
		return marked(fmt.Sprintf("%sPress `space` for lesson %d.", score, number+1))
	}
}

// describeMoves names the next move, and how often it comes in a row.
func describeMoves(moves []lesson.Move) draw.Line {
	next, times := moves[0], 1
	if next.Key == "" {
		return marked("Type `:" + next.Command + "` and press `enter`.")
	}
	for times < len(moves) && moves[times].Key == next.Key {
		times++
	}
	key := strings.NewReplacer("left", "←", "right", "→").Replace(next.Key)
	often := either(times == 2, " twice", fmt.Sprintf(" %d times", times))
	return marked("Press `" + key + "` (" + next.Does + ")" + either(times > 1, often, "") + ".")
}

func (p *lessonPane) hides() (verdict, narration bool) {
	hidden := p.player.Page().Hidden
	return hidden.Verdict, hidden.Narration
}

// hints leaves out the keys that the lesson has taken for itself.
func (p *lessonPane) hints(others []hint) []hint {
	asking := p.player.Asking()
	others = slices.DeleteFunc(others, func(h hint) bool {
		first, _, _ := strings.Cut(h.key, "/") // of a pair such as n/p
		return first == "space" || asking && beginsReply(first)
	})
	return slices.Concat([]hint{{"space", either(asking, "answer", "next")}, {"backspace", "back"}, {"x", "reset"}, {"L", "lessons"}}, others)
}
