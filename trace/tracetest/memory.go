package tracetest

import (
	"runtime"
	"syscall"
	"time"
)

// LiveBytes is the size of the heap after a collection.
func LiveBytes() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// ProcessorTime is what all threads of the process have used so far, which a busy machine does not distort.
func ProcessorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
