package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/trace/textfile"
)

// An index holds paths as they were typed when the trace was recorded. The trace may have been moved,
// copied or compressed since, and another may stand in its old place. So the folder that the entries
// share is looked for once, beside the index first, and all files are taken from there.

// probedEntries is how many entries of an index are looked for to choose their folder.
const probedEntries = 64

// resolve gives the path that each entry of an index means, whether or not a file is there.
func resolve(index *File, entries []indexEntry) []string {
	literal, tidied := make([]string, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		uncommented, _, _ := strings.Cut(strings.ReplaceAll(entry.text, "\t#", " #"), " #")
		literal[i] = filepath.Clean(entry.text)
		tidied[i] = filepath.Clean(strings.ReplaceAll(strings.Trim(uncommented, " \t\""), `\`, "/"))
	}
	if slices.Equal(literal, tidied) {
		return relocate(index, literal)
	}
	literal, tidied = relocate(index, literal), relocate(index, tidied)
	for i := range literal {
		if !exists(literal[i]) && exists(tidied[i]) {
			return tidied
		} else if !exists(literal[i]) {
			break
		}
	}
	return literal
}

// relocate moves the absolute paths together to where they are now, and the relative ones likewise.
func relocate(index *File, paths []string) []string {
	if index.Path == "" {
		return paths // a stream has nothing beside it
	}
	moved := slices.Clone(paths)
	for _, absolute := range []bool{true, false} {
		group := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return filepath.IsAbs(p) != absolute })
		if len(group) == 0 {
			continue
		}
		from := commonFolder(group)
		to := findFolder(index.Name, from, group[:min(len(group), probedEntries)])
		for i, path := range paths {
			if filepath.IsAbs(path) == absolute {
				moved[i] = rebase(path, from, to)
			}
		}
	}
	return moved
}

// commonFolder is the longest start that the paths share and that ends in a slash. It may be empty.
func commonFolder(paths []string) string {
	common, _ := filepath.Split(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, common) {
			common, _ = filepath.Split(common[:len(common)-1])
		}
	}
	return common
}

func rebase(path, from, to string) string { return filepath.Join(to, strings.TrimPrefix(path, from)) }

// findFolder tells where the folder that an index lists is now: the first place that has any of the paths.
func findFolder(index, listed string, paths []string) string {
	places := placesFor(index, listed)
	if _, err := os.Readlink(index); err == nil {
		if target, err := filepath.EvalSymlinks(index); err == nil {
			places = append(placesFor(target, listed), places...)
		}
	}
	for _, place := range append(places, listed, index+filesSuffix, filepath.Dir(index)) {
		has := func(path string) bool {
			path = rebase(path, listed, place)
			return exists(path) && (listed == "" || path != filepath.Clean(index))
		}
		if slices.ContainsFunc(paths, has) || isRankFolder(place, listed) {
			return place
		}
	}
	return listed
}

// isRankFolder reports whether a place is the listed folder of rank files by its name, even if it has lost them all.
func isRankFolder(place, listed string) bool {
	name := filepath.Base(listed)
	return strings.HasSuffix(name, filesSuffix) && filepath.Base(place) == name && isFolder(place)
}

// placesFor lists the folders near an index that win over the one that it names, best first.
func placesFor(index, listed string) (places []string) {
	home := filepath.Dir(index)
	if strings.HasSuffix(filepath.Clean(listed), filesSuffix) {
		places = append(places, index+filesSuffix, textfile.TrimSuffix(index)+filesSuffix)
	}
	if listed == "" {
		return append(places, home)
	}
	for ending := listed; ending != ""; _, ending, _ = strings.Cut(ending, string(filepath.Separator)) {
		if !filepath.IsAbs(ending) {
			places = append(places, filepath.Join(home, ending))
		}
	}
	// Equal names alone do not make the files beside an index its own, but an index in both folders does.
	if exists(filepath.Join(listed, textfile.TrimSuffix(filepath.Base(index)))) {
		places = append(places, home)
	}
	return places
}

// findCompressed finds a file under its name, or the name that a compressor gave it.
// A dangling link is found too, so that it is reported and not passed over.
func findCompressed(path string) (string, bool) {
	for _, suffix := range append([]string{""}, textfile.Suffixes()...) {
		if info, err := os.Lstat(path + suffix); err == nil && !info.IsDir() {
			return path + suffix, true
		}
	}
	return path, false
}

func exists(path string) bool {
	_, found := findCompressed(path)
	return found
}

// checkRegular refuses what the user did not name and is no ordinary file: a pipe would block for ever.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		if target, err := os.Readlink(path); err == nil {
			return notFoundError(fmt.Sprintf("%s is a link to %s, which does not exist", path, target))
		}
	}
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	return err
}
