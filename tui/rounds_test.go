package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

// openRounds opens the Collective view on ranks that all make the same calls, under one choice of algorithm.
func openRounds(t *testing.T, width, height, ranks int, algorithm string, calls ...string) *rig {
	var text strings.Builder
	for rank := range ranks {
		for _, call := range calls {
			fmt.Fprintln(&text, rank, call)
		}
	}
	r := openRig(t, width, height, writeFile(t, "t.txt", text.String()))
	r.command("whatif algorithm " + algorithm)
	r.press("esc", "2")
	return r
}

func TestRoundsKeepTheRuleAndTheirCount(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {120, 30}, {150, 40}} {
		r := openRounds(t, size[0], size[1], 12, "coll-selector=ompi",
			"reducescatter"+strings.Repeat(" 100", 12)+" 0 1")
		r.press("tab")
		r.expect("ompi_basic_recursivehalving", "ompi: 12 ranks, under 256 KiB in all", " rounds ")
	}
}

func TestRoundsTellWhichCallFindsOutTheHosts(t *testing.T) {
	r := openRounds(t, 80, 24, 12, "coll-selector=mpich", "barrier", "bcast 4 0 1", "bcast 4 0 1")
	for number, finds := range []bool{false, true, false} {
		r.command(fmt.Sprint("goto collective ", number+1))
		r.expect(fmt.Sprintf("Collective %d of 3", number+1))
		if r.shows("who shares a host") != finds {
			t.Errorf("collective %d: the note should be there: %t\n%s", number+1, finds, r.text())
		}
	}
}

func TestRoundsShowTheRoundUnderWayWhole(t *testing.T) {
	for width := 80; width < 100; width += 3 {
		r := openRounds(t, width, 24, 6, "bcast=NTSL", "bcast 4096 0 0")
		for rank := 1; rank < 6; rank++ {
			r.command(fmt.Sprintf("goto t.txt:%d", rank+1))
			r.expect(fmt.Sprintf("▶ ←%d 4 × 8 KiB", rank-1))
		}
	}
}

func TestRoundsCutNoNumberShort(t *testing.T) {
	r := openRounds(t, 80, 24, 16, "allgather=ring", "allgather 1 1 0 0")
	r.press("tab", "right", "right", "right", "right", "right", "right", "right")
	for width := 60; width < 100; width++ {
		r.send(tea.WindowSizeMsg{Width: width, Height: 24})
		r.expect("round 8")
		r.expectNo("round 1 │")
	}
}

// The rows go from world rank 39 down to 0, so all six arrows of the root, in the first row, run down.
func TestRoundsPointToMembersOutOfSight(t *testing.T) {
	var members []string
	var calls strings.Builder
	for rank := 39; rank >= 0; rank-- {
		members = append(members, fmt.Sprint(rank))
		fmt.Fprintln(&calls, rank, "bcast 1 0 int comm=back")
	}
	text := "# rankstep trace 1\ncomm back " + strings.Join(members, ",") + "\n" + calls.String()
	r := openRig(t, 110, 24, writeFile(t, "back.txt", text))
	r.press("2", "tab", "home")
	r.expect("39 ● →7 ● →23 ● →31 ● →35 ● →37 ● →38", "38 │ │ │ │ │ ▼")
}
