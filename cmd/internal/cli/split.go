package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"rankstep/cmd/internal/output"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/source"
)

// writeSplit lays files out as SimGrid's tracer does. The index holds paths from the working
// directory, which is where smpirun looks for them.
func writeSplit(files *output.Set, index string, writer *convert.Writer, ranks int) error {
	folder := index + "_files"
	if !filepath.IsAbs(folder) {
		folder = "./" + strings.TrimPrefix(folder, "./") // so that no entry looks like a comment or an action
	}
	if err := files.Folder(folder); err != nil {
		return err
	}
	if err := dropRankFiles(files, index, folder); err != nil {
		return err
	}
	var entries strings.Builder
	for rank := range trace.Rank(ranks) {
		path := fmt.Sprintf("%s/rank-%d.txt", folder, rank)
		if err := files.File(path, func(w io.Writer) error { return writer.WriteRank(w, rank) }); err != nil {
			return err
		}
		entries.WriteString(path + "\n")
	}
	return files.File(index, output.Text(entries.String()))
}

var rankFileName = regexp.MustCompile(`^rank-\d+\.txt$`)

// dropRankFiles lets the rank files of an older index go with it, so that the folder never mixes
// two traces. The user has named only the index, so a rank file that it does not list is an error.
func dropRankFiles(files *output.Set, index, folder string) error {
	present, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	listed := listedIn(index, folder)
	for _, file := range present {
		if !rankFileName.MatchString(file.Name()) {
			continue
		}
		path := folder + "/" + file.Name()
		if !listed[file.Name()] {
			return fmt.Errorf("%s exists and is no part of %s; remove it, or choose another name", path, index)
		}
		if err := files.Drop(path); err != nil {
			return err
		}
	}
	return nil
}

// listedIn has the names of the files in the folder that an index lists. One that cannot be read lists nothing.
func listedIn(index, folder string) map[string]bool {
	entries, _ := source.IndexEntries(context.Background(), index)
	listed := map[string]bool{}
	for _, entry := range entries {
		parent, name := filepath.Split(entry)
		if filepath.Base(parent) == filepath.Base(folder) {
			listed[name] = true
		}
	}
	return listed
}
