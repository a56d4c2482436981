package checker_test

import "testing"

// Each of these runs has one mistake, which several checks can see.
func TestOneMistakeIsOneFinding(t *testing.T) {
	for _, c := range []fullCase{
		{"a probe for the wrong tag", []string{"", "send 1 3 4 int", "!probe 0 4"},
			"fault unmatched-recv", "but rank 0 sends tag 3"},
		{"a probe of any rank for the wrong tag", []string{"", "send 1 3 4 int", "!probe any 4"},
			"fault unmatched-recv", "but rank 0 sends tag 3"},
		{"a send started twice", []string{"",
			"send_init 1 3 4 int req=a;start req=a;!start req=a;wait req=a;start req=a;wait req=a",
			"recv 0 3 4 int;recv 0 3 4 int"}, "fault invalid-argument", "still active"},
		{"a receive started twice", []string{"",
			"recv_init 1 3 4 int req=a;start req=a;!start req=a;wait req=a", "send 0 3 4 int"},
			"fault invalid-argument", "still active"},
		{"a result that no send fits", []string{"", "send 1 3 4 int", "!recv any any 4 int => from=0 tag=5"},
			"fault unmatched-recv", "its result names one from rank 0 with tag 5"},
		{"a death that the replay passes", []string{"", "recv 1 0 1 int", "!send 0 0 1 int;end signal=11"},
			"fault crash", "the replay ends where the run stopped"},
	} {
		t.Run(c.name, c.run)
	}
}

func TestRanksOnOneLineDoNotOutvoteTheRoot(t *testing.T) {
	const few, many = "location a.c 2;!bcast 6 0 int", "location a.c 1;bcast 12 0 int"
	for _, c := range []fullCase{
		{"one line against the root's", []string{"", many, few, few, few}, "fault collective-mismatch", ""},
		{"two lines against the root's", []string{"", "location a.c 1;!bcast 12 0 int", "location a.c 2;bcast 6 0 int",
			"location a.c 2;bcast 6 0 int", "location a.c 3;bcast 6 0 int"}, "fault collective-mismatch", ""},
	} {
		t.Run(c.name, c.run)
	}
}
