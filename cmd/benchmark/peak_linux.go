package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

func peakBytes(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10
}

// forgetOwnPeak lowers this process's peak memory to what it now needs, since Linux starts
// a child's peak at its parent's. If that is not allowed, small peaks read too high.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
