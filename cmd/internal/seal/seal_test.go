package seal_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/cmd/internal/output"
	"rankstep/cmd/internal/seal"
)

func TestOnlyAnUnchangedFileIsIntact(t *testing.T) {
	for _, name := range []string{"a.trace", "a.trace.gz", "a.trace.zst"} {
		for _, lines := range []int{1, 100_000} {
			var sealed bytes.Buffer
			if err := seal.Write(&sealed, output.Text(strings.Repeat("0 barrier\n", lines))); err != nil {
				t.Fatal(err)
			}
			text, path := sealed.String(), filepath.Join(t.TempDir(), name)
			for _, saved := range []string{text, "1" + text[1:], text + "0 barrier\n", text[:10], ""} {
				write := output.Text(saved)
				if err := output.Write(nil, func(files *output.Set) error { return files.File(path, write) }); err != nil {
					t.Fatal(err)
				}
				if got := seal.Intact(path); got != (saved == text) {
					t.Errorf("%s of %d bytes, sealed with %d: intact is %t", name, len(saved), len(text), got)
				}
			}
		}
	}
}
