package output

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

// inFolder works in a new folder that holds one private file, and a symbolic and a hard link to it.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("file", []byte("old"), 0o600),
		os.Symlink("file", "soft"), os.Link("file", "hard")); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, content string) {
	t.Helper()
	if got, _ := os.ReadFile("file"); string(got) != content {
		t.Errorf("the file holds %q, want %q", got, content)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 3 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	inFolder(t)
	for _, path := range []string{"file", "./file", "soft", "hard"} {
		err := Write([]string{"file"}, func(s *Set) error { return s.File(path, Text("new")) })
		if err == nil || !strings.Contains(err.Error(), "one of the inputs") {
			t.Errorf("writing %s: %v", path, err)
		}
	}
	expect(t, "old")
}

func TestAFailureLeavesNothing(t *testing.T) {
	inFolder(t)
	failure := errors.New("refused")
	err := Write(nil, func(s *Set) error {
		return errors.Join(
			s.File("file", Text("new")),
			s.Folder("ranks"),
			s.File("ranks/0", Text("new")),
			s.File("ranks/1", func(io.Writer) error { return failure }),
		)
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(t, "old")
}

func TestReplacingKeepsLinkAndPermissions(t *testing.T) {
	inFolder(t)
	if err := Write(nil, func(s *Set) error { return s.File("soft", Text("new")) }); err != nil {
		t.Fatal(err)
	}
	expect(t, "new")
	if info, err := os.Stat("file"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is now %v, %v", info, err)
	}
}

func TestADanglingLinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.Mkdir("sub", 0o700), os.Symlink("sub/next", "link"), os.Symlink("end", "sub/next"))
	if err != nil {
		t.Fatal(err)
	}
	if err := Write(nil, func(s *Set) error { return s.File("link", Text("new")) }); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("sub/end"); string(got) != "new" {
		t.Errorf("the end of the links holds %q, %v", got, err)
	}
	if _, err := os.Readlink("link"); err != nil {
		t.Error(err)
	}
}
