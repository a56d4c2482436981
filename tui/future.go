package tui

import (
	"fmt"
	"runtime/debug"
	"time"
)

// frameWait is how long a frame waits for slow work before it is drawn without.
const frameWait = 2 * time.Millisecond

// A future answers questions that can take longer than a frame, one at a time.
type future[Question comparable, Answer any] struct {
	asked   Question
	answer  Answer
	known   bool
	pending chan func() Answer
}

// get returns the latest answer, and whether it is the one to this question.
// If it is not, wake is signalled when it is worth asking again.
func (f *future[Question, Answer]) get(q Question, wake chan<- struct{}, work func() Answer) (Answer, bool) {
	deadline := time.After(frameWait)
	for f.pending != nil || !f.known || f.asked != q {
		if f.pending == nil {
			f.asked, f.pending = q, make(chan func() Answer, 1)
			go deliver(work, f.pending, wake)
		}
		select {
		case result := <-f.pending:
			f.answer, f.known, f.pending = result(), true, nil
		case <-deadline:
			return f.answer, false
		}
	}
	return f.answer, true
}

func deliver[Answer any](work func() Answer, to chan<- func() Answer, wake chan<- struct{}) {
	to <- contain(work)
	select {
	case wake <- struct{}{}:
	default:
	}
}

// contain does work in the background. The function that it returns gives the result, or
// raises the work's panic again where Bubble Tea can restore the terminal and report it.
func contain[Result any](work func() Result) (outcome func() Result) {
	defer func() {
		if cause := recover(); cause != nil {
			report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
			outcome = func() Result { panic(report) }
		}
	}()
	result := work()
	return func() Result { return result }
}
