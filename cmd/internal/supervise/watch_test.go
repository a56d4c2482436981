package supervise

import (
	"path/filepath"
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/dynamic"
)

func TestNoticeHasShortPrintablePaths(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	wait := diagnose.Wait{What: "a barrier"}
	wait.Source = filepath.Join(folder, "src", "a\x1b.c:7")
	got := describe(dynamic.Hang{Waits: []diagnose.Wait{wait}})
	if !strings.Contains(got, "rank 0 waits in a barrier (src/a") || strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
}
