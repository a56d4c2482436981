package assemble

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/record/journal"
	"rankstep/trace/wording"
)

// ErrNoJournals means that no process has recorded a call: the program never called MPI, or is linked statically.
var ErrNoJournals = errors.New("no MPI call was recorded")

// A SeveralJobsError means that two processes had the same rank, so that the launcher ran more than one MPI job.
type SeveralJobsError struct {
	Rank          trace.Rank
	First, Second journal.Header
}

func (e *SeveralJobsError) Error() string {
	return fmt.Sprintf("two processes were rank %d (%d on %s, and %d on %s): a trace holds one MPI job, "+
		"so record each by itself, and none that spawns another",
		e.Rank, e.First.PID, wording.Printable(e.First.Host), e.Second.PID, wording.Printable(e.Second.Host))
}

// A CutError tells why a rank's journal could not grow.
type CutError struct {
	Rank trace.Rank
	Host string
	Err  error
}

func (e *CutError) Error() string {
	return fmt.Sprintf("rank %d on %s could not write its journal, so its later calls are missing: %v",
		e.Rank, wording.Printable(e.Host), e.Err)
}

func (e *CutError) Unwrap() error { return e.Err }

// HasJournals reports whether a path is a folder that holds journals.
func HasJournals(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return false // and opening a pipe would take its text
	}
	paths, _ := listJournals(path)
	return slices.ContainsFunc(paths, func(path string) bool { return journalName.MatchString(filepath.Base(path)) })
}

// journalName is HOST-PID-XXXXXX.journal. Other programs use the suffix too.
var journalName = regexp.MustCompile(`-\d+-\w+` + regexp.QuoteMeta(journal.Suffix) + `$`)

func listJournals(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), journal.Suffix) && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// journalsByRank has the path of each rank's journal, or "" where there is none.
func journalsByRank(folder string) ([]string, error) {
	paths, err := listJournals(folder)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%w: %s holds no journal", ErrNoJournals, folder)
	}
	var byRank, unranked []string
	var unwritten error
	headers := map[int]journal.Header{}
	for _, path := range paths {
		h, err := journal.ReadHeader(path)
		switch first, taken := headers[h.Rank]; {
		case errors.Is(err, journal.ErrUnwritten): // its rank is missing, and the others are still worth a trace
			unwritten = err
		case err != nil:
			return nil, err
		case h.Size > trace.MaxRanks || h.Rank >= trace.MaxRanks:
			return nil, fmt.Errorf("%s is %w: a trace may have %d ranks", path, trace.ErrLimit, trace.MaxRanks)
		case taken:
			return nil, &SeveralJobsError{trace.Rank(h.Rank), first, h}
		case h.Rank < 0:
			unranked = append(unranked, path)
		default:
			byRank = append(byRank, make([]string, max(h.Size, h.Rank+1, len(byRank))-len(byRank))...)
			byRank[h.Rank], headers[h.Rank] = path, h
		}
	}
	if len(byRank)+len(unranked) == 0 {
		return nil, unwritten
	}
	// A process that ended before MPI_Init gave it a rank has talked to no other, so any free rank will do.
	for rank := 0; len(unranked) > 0; rank++ {
		if rank == len(byRank) {
			byRank = append(byRank, "")
		}
		if byRank[rank] == "" {
			byRank[rank], unranked = unranked[0], unranked[1:]
		}
	}
	return byRank, nil
}
