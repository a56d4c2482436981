package lesson

import (
	"path/filepath"
	"regexp"
	"strings"

	"rankstep/trace"
)

// sourceHeading fits "Source halo.c", but not the heading of a page such as "Source code".
var sourceHeading = regexp.MustCompile(`^(?i:source):? +([^\s/]+\.\w+)$`)

// A sourceFile is a file of the traced program, as a lesson carries it.
type sourceFile struct {
	heading int
	// written has the lines of its section.
	written []string
}

// lines is the file itself, without the empty lines and the code fence around it.
func (f *sourceFile) lines() []string {
	text := strings.Trim(strings.Join(f.written, "\n"), "\n")
	if text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	if last := len(lines) - 1; last > 0 && isFence(lines[0]) && isFence(lines[last]) {
		return lines[1:last]
	}
	return lines
}

func isFence(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "```") }

func (p *parser) beginSource(name string, heading int) {
	if first := p.sources[name]; first != nil {
		p.log.add(heading, "the source of %s already began on line %d", name, first.heading)
	}
	p.source = &sourceFile{heading: heading}
	p.sources[name] = p.source
}

// sourcesOf gives the text of each file that the trace names. The lesson must carry them all, so that
// none is sought on disk. Folders do not count, since a recording names those of its own machine.
func (d *draft) sourcesOf(tr *trace.Trace, log *mistakes) map[string]string {
	texts, checked := map[string]string{}, map[trace.SourcePosition]bool{{}: true}
	files := map[string][]string{}
	for name, file := range d.sources {
		files[name] = file.lines()
	}
	for rank := range trace.Rank(tr.Ranks()) {
		for index := range tr.Len(rank) {
			ref := trace.Ref{Rank: rank, Index: index}
			at := tr.Source(ref)
			if checked[at] {
				continue
			}
			checked[at] = true
			name, location := filepath.Base(at.File), d.locations[int(tr.LineNumber(ref))]
			lines, carried := files[name]
			switch {
			case !carried:
				log.add(location, `source file: a lesson shows no other file, and has no "## Source %s"`, name)
			case at.Line < 1 || at.Line > len(lines):
				log.add(location, "source line: %s has no line %d; it ends with line %d", name, at.Line, len(lines))
			case texts[at.File] == "":
				texts[at.File] = strings.Join(lines, "\n") + "\n"
			}
		}
	}
	return texts
}
