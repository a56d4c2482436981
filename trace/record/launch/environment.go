package launch

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// environment is a list of NAME=VALUE. Of two with the same name, the later counts.
type environment []string

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// lookPath returns the executable file that a word names, or "". It looks in PATH, and then in the given folders.
func (e environment) lookPath(word string, folders ...string) string {
	switch {
	case filepath.IsAbs(word):
		folders = []string{"/"}
	case strings.Contains(word, "/"):
		folders = slices.Concat(folders, []string{"."})
	default:
		folders = slices.Concat(filepath.SplitList(e.get("PATH")), folders)
	}
	for _, folder := range folders {
		path, _ := filepath.Abs(filepath.Join(folder, word))
		if _, err := exec.LookPath(path); err == nil {
			return path
		}
	}
	return ""
}
