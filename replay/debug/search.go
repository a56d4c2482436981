package debug

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// Search finds the next action whose line holds a text, in any letter case: the selected rank's, or
// else another's. It tries the lines as they are written, and then as they are shown, which is slower.
// The text "comm NAME" finds the next action on that communicator.
func (s *Session) Search(d Direction, text string) (ref trace.Ref, found bool, err error) {
	if name, ok := strings.CutPrefix(text, "comm "); ok && len(s.Trace().CommsNamed(name)) > 0 {
		ref, err = s.findOnComm(d, name)
		return ref, ref.Index >= 0, err
	}
	pattern := strings.ToLower(text)
	ref, err = s.findWritten(d, []byte(pattern))
	if err == nil && ref.Index < 0 {
		ref, err = s.findShown(d, pattern)
	}
	return ref, ref.Index >= 0, err
}

// searchOrder yields the actions that are not hidden as a search meets them, the selected one last.
func (s *Session) searchOrder(d Direction) iter.Seq[trace.Ref] {
	return func(yield func(trace.Ref) bool) {
		tr, ref := s.Trace(), s.selected
		for range tr.Actions() {
			for ref.Index += trace.Index(d); !view.Exists(tr, ref); {
				ref = trace.Ref{Rank: trace.Rank((int(ref.Rank) + int(d) + tr.Ranks()) % tr.Ranks())}
				if d == Backwards {
					ref.Index = tr.Len(ref.Rank) - 1
				}
			}
			if !s.Hides(tr.Kind(ref)) && !yield(ref) {
				return
			}
		}
	}
}

// lineCounter returns what a search calls for each line, which yields now and then.
func (s *Session) lineCounter() func() error {
	var read replay.Step
	return func() error {
		read++
		if read%actionsPerYield != 0 {
			return nil
		}
		return s.yield(Searching, read)
	}
}

// nearLines is how many lines a search tries one by one before it reads whole files.
const nearLines = 200

// findWritten is the first line whose text holds a pattern. Its index is -1 if there is none.
func (s *Session) findWritten(d Direction, pattern []byte) (trace.Ref, error) {
	tr := s.Trace()
	holds := func(text []byte) bool {
		if slices.ContainsFunc(text, func(b byte) bool { return 'A' <= b && b <= 'Z' }) {
			text = bytes.ToLower(text)
		}
		return bytes.Contains(text, pattern)
	}
	tried := 0
	for ref := range s.searchOrder(d) {
		tried++
		if tried > nearLines || ref.Rank != s.selected.Rank {
			break
		}
		if holds([]byte(tr.Text(ref))) {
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
	countLine := s.lineCounter()
	for ref, text := range tr.Texts() {
		if distance(ref) < least && holds(text) && !s.Hides(tr.Kind(ref)) {
			best, least = ref, distance(ref)
		}
		// A rank's lines come in order, so past the selection no later line can be nearer than a hit on this rank.
		if ref.Rank == s.selected.Rank && ref.Index >= s.selected.Index && least < int64(tr.Len(ref.Rank)) {
			break
		}
		if err := countLine(); err != nil {
			return best, err
		}
	}
	return best, nil
}

// findShown is the first line whose summary holds a pattern. Its index is -1 if there is none.
func (s *Session) findShown(d Direction, pattern string) (trace.Ref, error) {
	countLine := s.lineCounter()
	// Formatting a compute action is slow, so only one is tried of those that show the same four digits.
	missed := map[string]bool{}
	var a trace.Action
	var digits []byte
	for ref := range s.searchOrder(d) {
		if err := countLine(); err != nil {
			return ref, err
		}
		s.Trace().Decode(ref, &a)
		if a.Kind == trace.Compute {
			digits = strconv.AppendFloat(digits[:0], a.Amount, 'e', 3, 64)
			if missed[string(digits)] {
				continue
			}
			missed[string(digits)] = true
		}
		if strings.Contains(strings.ToLower(s.Trace().Summary(ref)), pattern) {
			return ref, nil
		}
	}
	return trace.Ref{Index: -1}, nil
}

// findOnComm is the first action on a communicator. Its index is -1 if there is none.
func (s *Session) findOnComm(d Direction, name string) (trace.Ref, error) {
	tr, countLine := s.Trace(), s.lineCounter()
	for ref := range s.searchOrder(d) {
		if err := countLine(); err != nil || tr.Kind(ref).UsesComm() && tr.Comm(tr.CommOf(ref)).Name() == name {
			return ref, err
		}
	}
	return trace.Ref{Index: -1}, nil
}
