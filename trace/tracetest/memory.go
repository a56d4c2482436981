package tracetest

import "runtime"

// LiveBytes is the size of the heap after a collection.
func LiveBytes() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
