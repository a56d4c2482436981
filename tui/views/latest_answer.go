package views

import (
	"time"

	"rankstep/replay/debug/future"
)

// frameWait is how long a frame waits for slow work before it is drawn without.
const frameWait = 2 * time.Millisecond

// latestAnswer caches the answer to a question that can take longer than a frame. It works on one question at a time.
type latestAnswer[Question comparable, Answer any] struct {
	asked   Question
	answer  Answer
	known   bool
	pending *future.Future[Answer]
}

// get returns the latest answer, and whether it is the one to this question.
// If it is not, wake is signalled when it is worth asking again.
func (l *latestAnswer[Question, Answer]) get(q Question, wake chan<- struct{}, work func() Answer) (Answer, bool) {
	deadline := time.After(frameWait)
	for l.pending != nil || !l.known || l.asked != q {
		if l.pending == nil {
			l.asked, l.pending = q, future.New(wake, work)
		}
		select {
		case <-l.pending.Start():
			l.answer, l.known, l.pending = l.pending.Wait(), true, nil
		case <-deadline:
			return l.answer, false
		}
	}
	return l.answer, true
}
