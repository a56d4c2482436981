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
	// latest is the action that started there. A what-if or a reload renumbers the steps, and
	// the spot is then stale, and found by that action.
	latest   trace.Ref
	stale    bool
	selected trace.Ref
}

type bookmark struct {
	name string
	spot
}

func (s *Session) here() spot {
	return spot{position: s.position(), latest: s.Engine().Latest(), selected: s.selected}
}

// revisit moves the cursor to a spot.
func (s *Session) revisit(p spot) error {
	if p.stale && p.position != replay.Last && view.Exists(s.Trace(), p.latest) {
		return s.reach(p.latest)
	}
	return s.cursor.Seek(p.position)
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
func (s *Session) address(p spot) string {
	if p.stale && view.Exists(s.Trace(), p.latest) {
		return s.stage.Places.Of(p.latest).String()
	}
	return p.position.String()
}

func (s *Session) listBookmarks(string) (Result, error) {
	if len(s.bookmarks) == 0 {
		return say("There are no bookmarks.")
	}
	rows := [][]string{{"name", "position", "action"}}
	for _, b := range s.bookmarks {
		rows = append(rows, []string{b.name, s.address(b.spot), s.scene().Mention(b.latest)})
	}
	return sheet(view.Table(rows))
}
