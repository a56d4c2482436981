package preload

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const chooseAnother = "set XDG_CACHE_HOME to another folder"

// cacheFolder creates the folder for compiled libraries. Whoever can change it can run code as the user.
func cacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder to keep the recorder in: %w", err)
	}
	folder := filepath.Join(cache, "rankstep")
	if strings.ContainsAny(folder, " \t\n:;$") {
		return "", fmt.Errorf("cannot keep the recorder in %q, since a path in LD_PRELOAD can have "+
			"no space, colon, semicolon or dollar sign: %s", folder, chooseAnother)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", fmt.Errorf("no folder to keep the recorder in: %w: %s", err, chooseAnother)
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return "", err
	}
	if err := checkFolder(resolved, isPrivate); err != nil {
		return "", err
	}
	for _, path := range []string{folder, resolved} {
		for path != filepath.Dir(path) {
			path = filepath.Dir(path)
			if err := checkFolder(path, guardsEntries); err != nil {
				return "", err
			}
		}
	}
	return folder, nil
}

func checkFolder(path string, safe func(fs.FileInfo) bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !safe(info) {
		return fmt.Errorf("will not keep the recorder under %s, which another user owns or can write to: "+
			"correct that, or %s", path, chooseAnother)
	}
	return nil
}

// isPrivate reports whether a file is the user's, and nobody else can write to it.
func isPrivate(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && info.Mode()&0o022 == 0
}

// guardsEntries reports whether a folder keeps strangers from replacing the user's entries. Its owner and
// group are trusted, as a cluster's project folders need.
func guardsEntries(info fs.FileInfo) bool {
	return info.Mode()&0o002 == 0 || info.Mode()&fs.ModeSticky != 0
}
