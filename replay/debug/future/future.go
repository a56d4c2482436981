// Package future computes a value in the background. If the work panics, the panic is raised again in the goroutine
// that reads the value, which can restore the terminal first.
package future

import (
	"fmt"
	"runtime/debug"
	"sync"
)

// Future is a value that is computed once, when somebody first wants it. It is safe for concurrent use.
type Future[T any] struct {
	start func()
	done  chan struct{}
	value T
	// crash is the work's panic with its stack, or empty.
	crash string
}

// New returns a future that has not started. When the work is over, it calls [Signal] on wake, which may be nil.
func New[T any](wake chan<- struct{}, work func() T) *Future[T] {
	f := &Future[T]{done: make(chan struct{})}
	f.start = sync.OnceFunc(func() { go f.run(wake, work) })
	return f
}

func (f *Future[T]) run(wake chan<- struct{}, work func() T) {
	defer func() {
		if cause := recover(); cause != nil {
			f.crash = fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
		}
		close(f.done)
		Signal(wake)
	}()
	f.value = work()
}

// Signal sends on a channel, unless that would block.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Start begins the work, unless it has begun. The channel is closed when the work is over.
func (f *Future[T]) Start() <-chan struct{} {
	f.start()
	return f.done
}

// Wait starts the work if need be, and returns its value.
func (f *Future[T]) Wait() T {
	<-f.Start()
	if f.crash != "" {
		panic(f.crash)
	}
	return f.value
}

// Ready reports whether the work is over.
func (f *Future[T]) Ready() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// Peek returns the value if it is ready, and the zero value until then. It does not start the work.
func (f *Future[T]) Peek() (value T) {
	if f.Ready() {
		return f.Wait()
	}
	return value
}
