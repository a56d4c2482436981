package widget

import "testing"

func TestNoPaneLacksRoomThatTheOtherSpares(t *testing.T) {
	const room = 21
	for first := range 2 * room {
		for second := range 2 * room {
			a := Divide(room, first, second)
			b := room - a
			wasted := a > first && b < second || b > second && a < first
			if wasted || a < min(first, room/2) || b < min(second, room/2) {
				t.Errorf("panes that need %d and %d get %d and %d", first, second, a, b)
			}
		}
	}
}
