package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/lesson"
	"rankstep/tui/widget"
)

const (
	// lessonRows is the room for a page's text at 80×24, which leaves the view usefulRows.
	lessonRows = 5
	usefulRows = 12
	// readableWidth keeps the lines short on a wide screen.
	readableWidth = 100
)

// A lessonPane shows a lesson above the view. Each debugger has its own, and the player passes from one to the next.
type lessonPane struct {
	*debugger
	player *lesson.Player
	// lastOverlay is the overlay that was last seen, and overlayCommand what opened it.
	lastOverlay    *overlay
	overlayCommand string
	// top is the first row of the text that shows, and unread counts those below the last.
	top, rows, unread int
}

func (p *lessonPane) state() lesson.State {
	return lesson.StateOf(p.session, p.tabs[p.current].Screen, p.overlayCommand)
}

// handle sees input before the view does, and reports whether it used it.
func (p *lessonPane) handle(in widget.Input) bool {
	switch {
	case in.Is(keymap.NextPage) && p.unread > 0:
		p.top += p.rows
	case in.Is(keymap.NextPage) && p.player.Asking():
		p.askForReply("")
	case p.player.BeginsReply(in.Key) && p.player.Choosing():
		if err := p.reply(in.String()); err != nil {
			p.message = widget.ErrorLine(err)
		}
	case p.player.BeginsReply(in.Key):
		p.askForReply(in.String())
	case in.Is(keymap.NextPage):
		p.forward()
	case in.Is(keymap.PreviousPage, keymap.ResetPage):
		if in.Is(keymap.PreviousPage) && p.top == 0 {
			p.player.Back()
		}
		p.effects = append(p.effects, showLessonPage(p.app, p.player))
	case in.Is(keymap.Lessons):
		p.effects = append(p.effects, p.app.turnTo(newCoursePage(p.app, p.player.Number)))
	default:
		return false
	}
	return true
}

func (p *lessonPane) askForReply(begun string) {
	p.message = nil
	p.ask(&widget.Prompt{Label: "Your answer (" + p.player.Page().Answer.Form + "): ", Submit: func(reply string) {
		if err := p.reply(reply); err != nil {
			p.askForReply(reply)
			p.message = widget.ErrorLine(err)
		}
	}}, begun)
}

func (p *lessonPane) reply(text string) error {
	p.top, p.message = 0, nil
	return p.player.Predict(text)
}

// observe is called with the line of each command that has ended, and with an empty line after any other input.
func (p *lessonPane) observe(line string) {
	if p.app.page != p.debugger {
		return // another debugger has the player now
	}
	if p.overlay == nil {
		p.lastOverlay, p.overlayCommand = nil, ""
	} else if p.overlay != p.lastOverlay {
		p.lastOverlay, p.overlayCommand = p.overlay, line
	}
	if p.player.Observe(p.state()) {
		p.forward()
	}
}

func (p *lessonPane) forward() {
	p.top = 0
	if p.player.OnLastPage() {
		p.effects = append(p.effects, p.leave())
		return
	}
	p.player.Forward()
	if p.player.NeedsNewSession(p.state()) {
		p.effects = append(p.effects, showLessonPage(p.app, p.player))
	}
}

// leave goes on to the next lesson, and after the last to the user's own trace.
func (p *lessonPane) leave() tea.Cmd {
	if next, ok := p.player.Next(); ok {
		return takeLesson(p.app, next)
	}
	page := newCoursePage(p.app, p.player.Number+1)
	if p.player.Number > 0 {
		page.askForPath()
	}
	return p.app.turnTo(page)
}

// place puts the pane above the view. It keeps its height from page to page, so that the view
// stays still, unless a long page finds room to spare.
func (p *lessonPane) place(body draw.Area) draw.Area {
	const otherRows = widget.BorderRows + 1 // and the instruction
	room := max(body.H-usefulRows-otherRows, min(lessonRows, body.H/3), 1)
	text := p.text(min(widget.TextWidth(body), readableWidth), room)
	p.rows = min(max(len(text), lessonRows), room)
	p.top = draw.Clamp(p.top, 0, len(text)-1)
	p.unread = max(len(text)-p.top-p.rows, 0)

	pane, rest := widget.Stack(body, p.rows+otherRows)
	inside := pane.Box(p.border()).Inset(1)
	inside.Lines(text[p.top : len(text)-p.unread])
	inside.Line(0, p.rows, draw.Text(draw.Accent|draw.Bold, "▶ ").Join("", marked(p.instruction())))
	return rest
}

func (p *lessonPane) border() draw.Border {
	name := p.player.Title
	if p.player.Number > 0 {
		name = fmt.Sprint("Lesson ", p.player.Number)
	}
	return draw.Border{
		Title: draw.Text(draw.Magenta|draw.Bold, name).Join(": ", draw.Text(draw.Bold, p.player.Page().Heading)),
		Note:  draw.Text(draw.Faint, fmt.Sprintf("page %d of %d", p.player.At+1, len(p.player.Pages))),
	}
}

// text is the page's text. After a prediction come the verdict and the explanation, and the
// question stays only if there are rows for all.
func (p *lessonPane) text(width, rows int) []draw.Line {
	page := p.player.Page()
	mark := marked
	if page.Answer != nil {
		mark = markedQuestion
	}
	text := mark(page.Text).Wrap(width)
	for _, choice := range page.Choices {
		text = append(text, marked("`"+choice.Letter+")` "+choice.Text).Wrap(width)...)
	}
	reply, replied := p.player.Reply()
	if !replied {
		return text
	}
	style := draw.Bold
	if reply.Right {
		style |= draw.Good
	} else if reply.Text != "" {
		style |= draw.Warning
	}
	verdict, explanation := p.player.Feedback()
	outcome := append(draw.Text(style, verdict).Wrap(width), marked(explanation).Wrap(width)...)
	if len(text)+len(outcome) > rows {
		return outcome
	}
	return append(text, outcome...)
}

// closingMarks moves a backquote past the punctuation after it, which would otherwise wrap alone.
var closingMarks = regexp.MustCompile("`([^`]*)`([.,:;]*)")

// marked makes what stands between backquotes stand out.
func marked(text string) (line draw.Line) {
	styles := [2]draw.Style{draw.Plain, draw.Accent | draw.Bold}
	for i, part := range strings.Split(closingMarks.ReplaceAllString(text, "`$1$2`"), "`") {
		line = line.Add(styles[i%2], part)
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
	return slices.Concat(marked(parts[1]), draw.Text(draw.Bold, parts[2]), marked(parts[3]))
}

// instruction says what to do next.
func (p *lessonPane) instruction() string {
	switch {
	case p.prompt.Open && p.prompt != &p.command && p.prompt != &p.search:
		return lesson.WhileReplying
	case p.unread > 0:
		return lesson.WhileReading
	}
	return p.player.Instruction(p.state())
}
