package debug

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// spot is a place to come back to.
type spot struct {
	position replay.Position
	// latest is the action that started last. A what-if or a reload renumbers the steps, and the
	// spot is then stale, and found by that action and the moves since, or by being the end.
	latest   trace.Ref
	atEnd    bool
	stale    bool
	selected trace.Ref
}

type bookmark struct {
	name string
	spot
}

func (s *Session) here() spot {
	e := s.Engine()
	return spot{position: e.Position(), latest: e.Latest(), atEnd: e.Done() || e.Failure() != nil, selected: s.selected}
}

// revisit moves the cursor to a spot.
func (s *Session) revisit(p spot) error {
	switch {
	case p.stale && p.atEnd:
		return s.cursor.Seek(replay.Last)
	case !p.stale || !view.Exists(s.Trace(), p.latest):
		return s.cursor.Seek(p.position)
	}
	if err := s.reach(p.latest); err != nil || p.position.Move == 0 || s.Engine().Done() {
		return err
	}
	start := s.position()
	inside := replay.Position{Step: start.Step, Move: p.position.Move}
	if err := s.cursor.Seek(inside); err != nil || s.position() == inside {
		return err
	}
	return s.cursor.Seek(start) // the step has fewer moves now
}

// eachSpot visits all the spots that the session keeps.
func (s *Session) eachSpot(visit func(*spot)) {
	for i := range s.jumps {
		visit(&s.jumps[i])
	}
	for i := range s.bookmarks {
		visit(&s.bookmarks[i].spot)
	}
}

// mostJumps is how many jumps can be undone.
const mostJumps = 1000

// jump makes a command one that undo takes back.
func jump(command handler) handler {
	return func(s *Session, args string) (Result, error) {
		from := s.here()
		result, err := command(s, args)
		if s.here() != from {
			s.jumps = append(s.jumps[max(0, len(s.jumps)+1-mostJumps):], from)
		}
		return result, err
	}
}

func (s *Session) undo(string) (Result, error) {
	if len(s.jumps) == 0 {
		return say("There is no jump to undo.")
	}
	from := s.jumps[len(s.jumps)-1]
	s.jumps = s.jumps[:len(s.jumps)-1]
	result, err := s.land(s.revisit(from))
	s.Select(from.selected)
	return result, err
}

func (s *Session) bookmarkNamed(name string) int {
	return slices.IndexFunc(s.bookmarks, func(b bookmark) bool { return b.name == name })
}

var bookmarkName = regexp.MustCompile(`^\pL[\pL\d_-]*$`)

func (s *Session) setBookmark(name string) (Result, error) {
	for n := 1; name == ""; n++ {
		if free := fmt.Sprintf("m%d", n); s.bookmarkNamed(free) < 0 {
			name = free
		}
	}
	if !bookmarkName.MatchString(name) || slices.Contains(gotoWords, name) {
		return Result{}, fmt.Errorf("a bookmark's name is one word that starts with a letter, other than %s", strings.Join(gotoWords, ", "))
	}
	s.bookmarks = append(slices.DeleteFunc(s.bookmarks, func(b bookmark) bool { return b.name == name }), bookmark{name, s.here()})
	return say("Bookmark %s is set; goto %[1]s comes back here.", name)
}

var gotoWords = []string{"start", "end", "selected", "collective"}

// address is what goto takes to come back to a spot.
func (s *Session) address(p spot) (string, error) {
	switch {
	case p.stale && p.atEnd:
		return "end", nil
	case !p.stale || !view.Exists(s.Trace(), p.latest):
		return p.position.String(), nil
	case p.position.Move == 0:
		return s.stage.Places.Argument(p.latest), nil
	}
	// Only a position names a move, and only a visit tells which that is now.
	from := s.position()
	if err := s.revisit(p); err != nil {
		return "", err
	}
	there := s.position()
	return there.String(), s.cursor.Seek(from)
}

func (s *Session) listBookmarks(string) (Result, error) {
	if len(s.bookmarks) == 0 {
		return say("There are no bookmarks.")
	}
	rows := [][]string{{"name", "position", "action"}}
	for _, b := range s.bookmarks {
		address, err := s.address(b.spot)
		if err != nil {
			return Result{}, err
		}
		rows = append(rows, []string{b.name, address, s.scene().Mention(b.latest)})
	}
	return sheet(view.Table(rows))
}
