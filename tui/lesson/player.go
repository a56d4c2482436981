package lesson

import (
	"context"
	"slices"
	"strings"

	"rankstep/replay/debug/command"
)

// A Player is one student's way through a lesson.
type Player struct {
	*Lesson
	// At is the index of the open page.
	At int
	// replies has what the student said to each question, by page.
	replies map[int]Reply
	// movedEarly is set if the page's moves were made while its question was open.
	movedEarly bool
}

// A Reply is a student's prediction. Its Text is empty if they only asked for the answer.
type Reply struct {
	Text  string
	Right bool
}

// Play opens a lesson at its first page.
func Play(l *Lesson) *Player { return &Player{Lesson: l, replies: map[int]Reply{}} }

// Page is the open page.
func (p *Player) Page() *Page { return &p.Pages[p.At] }

// NewSession opens a session in the state in which the open page starts, whatever the student did before.
// The caller shows that state's view and overlay.
func (p *Player) NewSession(ctx context.Context) (*command.Interpreter, error) {
	p.movedEarly = false
	session, err := p.newSession()
	if err != nil {
		return nil, err
	}
	for _, command := range p.script[:p.Page().commandsBefore] {
		if _, err := session.Run(ctx, command); err != nil {
			session.Close()
			return nil, err
		}
	}
	return session, nil
}

// Observe follows the student's debugger, and reports whether the page is done and should turn.
// A student who made its moves before the prediction still has the explanation to read.
func (p *Player) Observe(now State) (done bool) {
	moves, astray := p.Page().Remaining(now)
	made := len(p.Page().Moves) > 0 && len(moves) == 0 && !astray
	if made && p.Asking() {
		p.movedEarly = true
	}
	return made && !p.movedEarly && !p.OnLastPage()
}

// OnLastPage reports whether no page follows.
func (p *Player) OnLastPage() bool { return p.At == len(p.Pages)-1 }

// Forward turns to the next page, if there is one.
func (p *Player) Forward() { p.At, p.movedEarly = min(p.At+1, len(p.Pages)-1), false }

// NeedsNewSession reports whether the open page cannot start from a debugger in the given state.
func (p *Player) NeedsNewSession(now State) bool { return p.Page().hasSetup || now != p.Page().Start }

// Back turns to the page before, if there is one.
func (p *Player) Back() { p.At = max(p.At-1, 0) }

// Asking reports whether the page waits for a prediction.
func (p *Player) Asking() bool {
	_, replied := p.Reply()
	return p.Page().Answer != nil && !replied
}

// Choosing reports whether the page waits for one of its choices.
func (p *Player) Choosing() bool { return p.Asking() && len(p.Page().Choices) > 0 }

// Reply is what the student said to the open page's question, if they have.
func (p *Player) Reply() (Reply, bool) {
	reply, replied := p.replies[p.At]
	return reply, replied
}

// Predict takes a reply to the page's question. If it cannot be understood, the error says
// how to write one, and the question stays open.
func (p *Player) Predict(text string) (err error) {
	reply := Reply{Text: strings.TrimSpace(text)}
	if reply.Text != "" {
		reply.Right, err = p.Page().Answer.judge(normalize(reply.Text))
		if err != nil {
			return err
		}
	}
	p.replies[p.At] = reply
	return nil
}

// Score counts the right predictions and the lesson's questions.
func (p *Player) Score() (right, questions int) {
	for i, page := range p.Pages {
		if page.Answer != nil {
			questions++
		}
		if p.replies[i].Right {
			right++
		}
	}
	return right, questions
}

// Remaining lists the page's moves that are still to be made from a state, however the student
// came to it. If it is not on the page's path, astray is set.
func (page *Page) Remaining(now State) (moves []Move, astray bool) {
	path := page.path()
	// The selection is the student's own, unless the page changes it or opens an overlay about it.
	if !slices.ContainsFunc(path, func(s State) bool { return s.Selected != page.Start.Selected || s.Overlay != "" }) {
		now.Selected = page.Start.Selected
	}
	if i := slices.Index(path, now); i >= 0 {
		return page.Moves[i:], false
	}
	// Looking at another rank or view does no harm between two moves of the replay.
	for i, state := range path {
		cameByMotion := i == 0 || !path[i-1].sameMoment(state)
		leftByMotion := i == len(path)-1 || !path[i+1].sameMoment(state)
		if now.sameMoment(state) && cameByMotion && leftByMotion && len(page.Moves) > 0 {
			return page.Moves[i:], false
		}
	}
	return nil, true
}

// path lists the states that the page leads through, which all differ.
func (page *Page) path() []State {
	path := []State{page.Start}
	for _, m := range page.Moves {
		path = append(path, m.After)
	}
	return path
}

func (s State) sameMoment(t State) bool { return s.Position == t.Position && s.WhatIf == t.WhatIf }
