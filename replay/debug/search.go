package debug

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// search selects the next line that holds a text: the selected rank's, or else another's. It
// tries the lines as they are written, and then as the screen shows them, which is slower.
func (s *Session) search(d direction, args string) (Result, error) {
	if args != "" {
		s.pattern = args
	} else if s.pattern == "" {
		return Result{Prompt: "search "}, s.needsScreen("search needs a text")
	}
	pattern := strings.ToLower(s.pattern)
	ref, err := s.findWritten(d, []byte(pattern))
	if err == nil && ref.Index < 0 {
		ref, err = s.findShown(d, pattern)
	}
	switch {
	case err != nil:
		return Result{}, err
	case ref.Index < 0:
		return say("No line holds %q.", s.pattern)
	}
	return s.choose(ref)
}

// searchOrder yields the actions that are not hidden as a search meets them, the selected one last.
func (s *Session) searchOrder(d direction) iter.Seq[trace.Ref] {
	return func(yield func(trace.Ref) bool) {
		tr, ref := s.Trace(), s.selected
		for range tr.Actions() {
			for ref.Index += trace.Index(d); !view.Exists(tr, ref); {
				ref = trace.Ref{Rank: trace.Rank((int(ref.Rank) + int(d) + tr.Ranks()) % tr.Ranks())}
				if d == backwards {
					ref.Index = tr.Len(ref.Rank) - 1
				}
			}
			if !s.hides(tr.Kind(ref)) && !yield(ref) {
				return
			}
		}
	}
}

// searching returns what a search calls after each line, and what it calls when it is over.
func (s *Session) searching() (next func() error, undo func()) {
	read := 0
	return func() error {
		if read++; read%stepsPerBreath == 0 {
			return s.breathe()
		}
		return nil
	}, s.doing(func() string { return fmt.Sprintf("searching: %d%%", 100*read/s.Trace().Actions()) })
}

// nearLines is how many lines a search tries one by one before it reads whole files.
const nearLines = 200

// findWritten is the first line whose text holds a pattern. Its index is -1 if there is none.
func (s *Session) findWritten(d direction, pattern []byte) (trace.Ref, error) {
	tr := s.Trace()
	holds := func(text []byte) bool {
		if slices.ContainsFunc(text, func(b byte) bool { return 'A' <= b && b <= 'Z' }) {
			text = bytes.ToLower(text)
		}
		return bytes.Contains(text, pattern)
	}
	tried := 0
	for ref := range s.searchOrder(d) {
		if tried++; tried > nearLines || ref.Rank != s.selected.Rank {
			break
		} else if holds([]byte(tr.Text(ref))) {
			return ref, nil
		}
	}
	// distance orders the actions as the search meets them.
	distance := func(ref trace.Ref) int64 {
		ahead := (int64(ref.Rank-s.selected.Rank)<<32+int64(ref.Index-s.selected.Index))*int64(d) - 1
		if ahead < 0 {
			ahead += int64(tr.Ranks()) << 32
		}
		return ahead
	}
	best, least := trace.Ref{Index: -1}, int64(math.MaxInt64)
	next, undo := s.searching()
	defer undo()
	for ref, text := range tr.Texts() {
		if distance(ref) < least && holds(text) && !s.hides(tr.Kind(ref)) {
			best, least = ref, distance(ref)
		}
		// A rank's lines come in order, so once the selection is passed, its best is the best of all.
		if ref.Rank == s.selected.Rank && ref.Index >= s.selected.Index && least < int64(tr.Len(ref.Rank)) {
			break
		}
		if err := next(); err != nil {
			return best, err
		}
	}
	return best, nil
}

// findShown is the first line whose summary holds a pattern. Its index is -1 if there is none.
func (s *Session) findShown(d direction, pattern string) (trace.Ref, error) {
	next, undo := s.searching()
	defer undo()
	// Computations are slow to spell, and are shown alike if their first three digits are.
	missed := map[string]bool{}
	var a trace.Action
	var digits []byte
	for ref := range s.searchOrder(d) {
		if err := next(); err != nil {
			return ref, err
		}
		if s.Trace().Decode(ref, &a); a.Kind == trace.Compute {
			if digits = strconv.AppendFloat(digits[:0], a.Amount, 'e', 2, 64); missed[string(digits)] {
				continue
			}
			missed[string(digits)] = true
		}
		if strings.Contains(strings.ToLower(a.Summary(ref.Rank)), pattern) {
			return ref, nil
		}
	}
	return trace.Ref{Index: -1}, nil
}
