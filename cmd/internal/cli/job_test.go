package cli

import (
	"io"
	"testing"

	"github.com/spf13/cobra"
)

func TestTheDebuggerStaysExact(t *testing.T) {
	command := new(cobra.Command)
	j := newJob(command)
	if err := command.ParseFlags([]string{"--exact"}); err != nil {
		t.Fatal(err)
	}
	j.paths = []string{"example:ring"}
	tr, config, err := j.open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	session, err := j.newSession(j.paths, tr, config)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, line := range []string{"step", "whatif bandwidth 2x", "reload", "whatif reset"} {
		if err := session.Script(t.Context(), []string{line}, nil, io.Discard); err != nil {
			t.Fatal(err)
		}
		if !session.Engine().Config().Exact {
			t.Errorf("--exact is lost after %q", line)
		}
	}
}
