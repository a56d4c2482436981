package supervise

import (
	"os"
	"path/filepath"
	"strings"

	"rankstep/trace/record/journal"
)

// A rank is the header of a journal at one moment.
type rank struct {
	journal.Header
	file string
	// local is set if it runs on this host.
	local bool
}

// readRanks reads the headers in a folder. One that is not yet written is left out.
func readRanks(folder string) (ranks []rank) {
	host, _ := os.Hostname()         // without it, all ranks are left to the launcher
	entries, _ := os.ReadDir(folder) // whoever makes the trace reports a folder that is gone
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), journal.Suffix) {
			continue
		}
		if header, err := journal.ReadHeader(filepath.Join(folder, entry.Name())); err == nil {
			ranks = append(ranks, rank{header, entry.Name(), header.Host == host})
		}
	}
	return ranks
}

// process finds a rank on this host. Its id may have gone to another process, which does not map the journal.
func (k rank) process() (_ process, runs bool) {
	if !k.local {
		return process{}, false
	}
	p, found := findProcess(k.PID)
	return p, found && p.maps("/"+k.file)
}

// ended reports whether a rank has noted its end and, if that can be seen, is gone. Until then a handler of the
// exit or the signal may still call MPI.
func (k rank) ended() bool {
	if !k.Exited && k.Signal == 0 {
		return false
	}
	_, runs := k.process()
	return !runs
}

// suspended reports whether a rank is held by a signal or a debugger, so that even a call that needs no partner
// does not return.
func (k rank) suspended() bool {
	p, runs := k.process()
	return runs && p.suspended
}
