package supervise

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A process is one of this host, as /proc shows it. Its start time tells it from a later one with the same id.
type process struct {
	pid, parent int
	started     string
	// suspended is set if a signal or a debugger holds it.
	suspended bool
}

// findProcess does not find a process that has ended and only waits for its parent.
func findProcess(pid int) (_ process, found bool) {
	const state, parent, started = 0, 1, 19 // the fields after the name, which may hold any character
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= started || fields[state] == "Z" {
		return process{}, false
	}
	p := process{pid: pid, started: fields[started], suspended: strings.EqualFold(fields[state], "T")}
	p.parent, err = strconv.Atoi(fields[parent])
	return p, err == nil
}

func (p process) runs() bool {
	now, found := findProcess(p.pid)
	return found && now.started == p.started
}

// maps reports whether the process has a file in its memory whose path ends as given.
func (p process) maps(pathEnd string) bool {
	mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.pid)) // one that has ended maps nothing
	return bytes.Contains(mappings, []byte(pathEnd+"\n"))
}

// family lists a process and its descendants.
func family(pid int) []process {
	head, found := findProcess(pid)
	if !found {
		return nil
	}
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc") // which findProcess has just read from
	for _, entry := range entries {
		other, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, found := findProcess(other); found {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	members := []process{head}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
	}
	return members
}

func signalAll(processes []process, signal syscall.Signal) {
	for _, p := range processes {
		if p.runs() {
			_ = syscall.Kill(p.pid, signal) // it may have ended since
		}
	}
}

// awaitEnd reports whether all the processes end in time.
func awaitEnd(processes []process, limit time.Duration) bool {
	const every = 10 * time.Millisecond
	for start := time.Now(); slices.ContainsFunc(processes, process.runs); time.Sleep(every) {
		if time.Since(start) > limit {
			return false
		}
	}
	return true
}
