package debug

import (
	"sync"
	"time"
)

// future is a value that is worked out in the background, once somebody wants it.
type future[T any] struct {
	start func()
	done  chan struct{}
	value T
}

func later[T any](s *Session, work func() T) *future[T] {
	f := &future[T]{done: make(chan struct{})}
	f.start = sync.OnceFunc(func() {
		s.spawn(func() {
			f.value = work()
			close(f.done)
		})
	})
	return f
}

func (f *future[T]) ready() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// peek is the zero value until the future is ready.
func (f *future[T]) peek() (value T) {
	if f.ready() {
		return f.value
	}
	return value
}

// wait is for work in the background. A command uses await, which can be interrupted.
func (f *future[T]) wait() T {
	f.start()
	<-f.done
	return f.value
}

const pollInterval = 500 * time.Microsecond

func await[T any](s *Session, f *future[T], what string) (value T, err error) {
	defer s.doing(func() string { return what })()
	for f.start(); !f.ready() && err == nil; err = s.breathe() {
		select {
		case <-f.done:
		case <-time.After(pollInterval):
		}
	}
	return f.peek(), err
}
