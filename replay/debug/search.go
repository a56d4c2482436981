package debug

import (
	"bytes"
	"fmt"
	"strings"

	"rankstep/replay/debug/scene"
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
	pattern := []byte(strings.ToLower(s.pattern))
	written := func(_ trace.Ref, text []byte) bool {
		if bytes.ContainsFunc(text, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
			text = bytes.ToLower(text)
		}
		return bytes.Contains(text, pattern)
	}
	shown := func(ref trace.Ref, _ []byte) bool { return written(ref, []byte(scene.Summary(s.Trace(), ref))) }
	for _, holds := range []func(trace.Ref, []byte) bool{written, shown} {
		ref, err := s.findLine(d, func(ref trace.Ref, text []byte) bool { return !s.hides(s.Trace().Kind(ref)) && holds(ref, text) })
		if err != nil {
			return Result{}, err
		} else if ref.Index >= 0 {
			return s.choose(ref)
		}
	}
	return say("No line holds %q.", s.pattern)
}

// nearLines is how many of the selected rank's lines a search tries before it reads the whole trace.
const nearLines = 200

// findLine is the first line from the selection on that fits. Its index is -1 if there is none.
func (s *Session) findLine(d direction, fits func(trace.Ref, []byte) bool) (trace.Ref, error) {
	tr := s.Trace()
	for ref, n := s.selected, 0; n < nearLines; n++ {
		if ref.Index += trace.Index(d); !view.Exists(tr, ref) {
			break
		} else if fits(ref, []byte(tr.Text(ref))) {
			return ref, nil
		}
	}
	// distance orders the actions as the search meets them, with the selected one last.
	distance := func(ref trace.Ref) int64 {
		round := int64(tr.Ranks()) << 32
		ahead := int64(ref.Rank-s.selected.Rank)<<32 + int64(ref.Index-s.selected.Index)
		return (ahead*int64(d) - 1 + round) % round
	}
	best, read := trace.Ref{Index: -1}, 0
	defer s.doing(func() string { return fmt.Sprintf("searching: %d%%", 100*read/tr.Actions()) })()
	for ref, text := range tr.Texts() {
		if (best.Index < 0 || distance(ref) < distance(best)) && fits(ref, text) {
			best = ref
		}
		if read++; read%stepsPerBreath == 0 {
			if err := s.breathe(); err != nil {
				return best, err
			}
		}
	}
	return best, nil
}
