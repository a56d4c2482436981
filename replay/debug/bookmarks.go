package debug

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// savedPosition is a position and a selection to come back to.
type savedPosition struct {
	position replay.Position
	latest   trace.Ref // the action that started last
	atEnd    bool
	// stale is set once a what-if or a reload has renumbered the steps. The position is then found
	// by being the end, or by the latest action and the moves since.
	stale    bool
	selected trace.Ref
}

func (s *Session) savePosition() savedPosition {
	e := s.Engine()
	atEnd := e.Done() || e.Failure() != nil
	return savedPosition{position: e.Position(), latest: e.Latest(), atEnd: atEnd, selected: s.selected}
}

// carryOver prepares a position for a new run, in whose trace moved finds its actions.
func (p *savedPosition) carryOver(moved func(trace.Ref) (trace.Ref, bool)) {
	p.latest, _ = moved(p.latest)
	p.selected, _ = moved(p.selected)
	p.stale = true
}

// revisit moves the cursor to a saved position.
func (s *Session) revisit(p savedPosition) error {
	switch {
	case p.stale && p.atEnd:
		return s.cursor.Seek(replay.Last)
	case !p.stale || !view.Exists(s.Trace(), p.latest):
		return s.cursor.Seek(p.position)
	}
	if err := s.moveToAction(p.latest); err != nil || p.position.Move == 0 || s.Engine().Done() {
		return err
	}
	start := s.Position()
	inside := replay.Position{Step: start.Step, Move: p.position.Move}
	if err := s.cursor.Seek(inside); err != nil || s.Position() == inside {
		return err
	}
	return s.cursor.Seek(start) // the step has fewer moves now
}

// mostJumps is how many jumps can be undone.
const mostJumps = 1000

// Undoable calls jump, and lets Undo take back what that does to the cursor and the selection.
func (s *Session) Undoable(jump func()) {
	from := s.savePosition()
	jump()
	if s.savePosition() != from {
		s.jumps = append(s.jumps[max(0, len(s.jumps)+1-mostJumps):], from)
	}
}

// Undo takes back the last jump. It returns NoMotion if there is none.
func (s *Session) Undo() (Stop, error) {
	if len(s.jumps) == 0 {
		return NoMotion, nil
	}
	from := s.jumps[len(s.jumps)-1]
	s.jumps = s.jumps[:len(s.jumps)-1]
	stop, err := s.finishMotion(s.revisit(from))
	s.Select(from.selected)
	return stop, err
}

// Bookmark is a position with a name. It stays with its action through a what-if or a reload.
type Bookmark struct {
	Name string
	savedPosition
}

// Action is the one that started last before the bookmark.
func (b Bookmark) Action() trace.Ref { return b.latest }

// Bookmarks lists the bookmarks, oldest first.
func (s *Session) Bookmarks() []Bookmark { return s.bookmarks }

// Bookmark finds a bookmark by its name.
func (s *Session) Bookmark(name string) (Bookmark, bool) {
	if i := slices.IndexFunc(s.bookmarks, func(b Bookmark) bool { return b.Name == name }); i >= 0 {
		return s.bookmarks[i], true
	}
	return Bookmark{}, false
}

// SetBookmark names the cursor's position. It replaces any bookmark of that name.
func (s *Session) SetBookmark(name string) {
	others := slices.DeleteFunc(s.bookmarks, func(b Bookmark) bool { return b.Name == name })
	s.bookmarks = append(others, Bookmark{name, s.savePosition()})
}

// SeekBookmark goes to a bookmark.
func (s *Session) SeekBookmark(b Bookmark) (Stop, error) {
	return s.finishMotion(s.revisit(b.savedPosition))
}

// Address tells where a bookmark lies in the present run: at the start of Action if that is not
// nil, and else at Position, which is [replay.Last] for the end.
type Address struct {
	Action   *trace.Ref
	Position replay.Position
}

// AddressOf finds where a bookmark lies.
func (s *Session) AddressOf(b Bookmark) (Address, error) {
	switch {
	case b.stale && b.atEnd:
		return Address{Position: replay.Last}, nil
	case !b.stale || !view.Exists(s.Trace(), b.latest):
		return Address{Position: b.position}, nil
	case b.position.Move == 0:
		return Address{Action: &b.latest}, nil
	}
	// Inside a step only a position will do, and the cursor must go there to learn its new number.
	from := s.Position()
	if err := s.revisit(b.savedPosition); err != nil {
		return Address{}, err
	}
	there := s.Position()
	return Address{Position: there}, s.cursor.Seek(from)
}
