package command_test

import (
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/trace/tracefile"
)

func TestMembersWithDifferentPiecesKeepTheirOwnRows(t *testing.T) {
	tr, err := tracefile.Parse("t", "0 reducescatter 4 2 2 0 0\n1 reducescatter 4 2 2 0 0\n2 reducescatter 4 2 2 0 0\n")
	if err != nil {
		t.Fatal(err)
	}
	s, err := command.New(debug.Input{Trace: tr, Config: replay.DefaultConfig(3)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var got []string
	for _, m := range s.Members(0, 3).Rows {
		got = append(got, m.Label+": "+m.Receive)
	}
	if want := []string{"0: 4 × double", "1-2: 2 × double"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
