package replaytest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// CorpusCase is a row of the corpus's table of cases, with its paths resolved.
type CorpusCase struct {
	Name, Trace, Platform, HostFile, Ranks string
	// WantedTime is SimGrid's simulation time on a correct reading of the trace, or empty if it is not known.
	WantedTime string
}

// Corpus reads the table of the corpus of public traces that lies in a folder.
func Corpus(dir string) ([]CorpusCase, error) {
	path := filepath.Join(dir, "cases.tsv")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	header := strings.Split(lines[0], "\t")
	var cases []CorpusCase
	for i, line := range lines[1:] {
		fields := strings.Split(line, "\t")
		if len(fields) != len(header) {
			return nil, fmt.Errorf("%s:%d: %d columns, but the header has %d", path, i+2, len(fields), len(header))
		}
		row := map[string]string{}
		for column, name := range header {
			row[name] = fields[column]
		}
		cases = append(cases, CorpusCase{
			Name: row["name"], Ranks: row["ranks"], WantedTime: strings.TrimPrefix(row["wanted_time"], "-"),
			Trace:    filepath.Join(dir, row["trace"]),
			Platform: filepath.Join(dir, row["platform"]),
			HostFile: filepath.Join(dir, row["hostfile"]),
		})
	}
	return cases, nil
}
