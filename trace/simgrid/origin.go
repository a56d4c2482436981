package simgrid

import (
	"bytes"
	"regexp"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

var (
	// recordedOpening is how the recorder starts a file. People start with a comment, or leave out init.
	recordedOpening = regexp.MustCompile(`^(\d+ (location|compute) .*\n)*\d+ init\r?\n`)
	// measuredLine is a computation with more digits than people type.
	measuredLine = regexp.MustCompile(`(?m)^\d+ compute (\d+\.\d{3}|\d{3,}\.\d)`)
)

// findOrigin tells whether SimGrid's recorder wrote a trace whose parse options are settled. Its file names
// prove that. Once they are gone, the lines must all have the recorder's form, and either the layout or
// some line must be one that people do not make.
func (c *collector) findOrigin() trace.Origin {
	head := c.files[0].Head()
	for _, o := range [...]trace.Origin{trace.Presumed, trace.Recorded} {
		if bytes.HasPrefix(head, []byte(syntax.OriginHeaders[o])) {
			return o
		}
	}
	if r := &c.options; r.time != 0 || r.dialect != syntax.Current || !c.Framed() || c.has(hintUndefinedPeer) {
		if r.recorded {
			return trace.Recorded
		}
		return trace.Typed
	}
	allFields := !c.has(hintUntypedSend | hintShortReceive)
	switch {
	case !allFields || !c.has(hintRecorded) && !c.laidOutByRecorder() || !c.opensAsRecorded():
		return trace.Typed
	case c.has(hintRecorded) || measuredLine.Match(head):
		return trace.Recorded
	}
	return trace.Presumed
}

// laidOutByRecorder reports whether an index lists one file for each rank. In a folder that is named
// after the index, files without the recorder's names are those of a conversion.
func (c *collector) laidOutByRecorder() bool {
	return c.indexed && len(c.files) > 1 && len(c.files) == c.Ranks() && !c.files[0].InRankFolder()
}

// opensAsRecorded reports whether each file starts with an init, which has a source position if any
// line has, and goes on without a typed line.
func (c *collector) opensAsRecorded() bool {
	return !c.openings.typed && (!c.openings.unlocated || len(c.Sources()) == 0)
}

// openings sums up how the files start.
type openings struct {
	typed     bool // some file does not start as the recorder starts one
	unlocated bool // some file's init has no source position
}

// add looks at the start of a file, which is empty if the run aborted.
func (o *openings) add(head []byte) {
	if o.typed || len(head) == 0 {
		return
	}
	opening := recordedOpening.Find(head)
	o.typed = opening == nil
	o.unlocated = o.unlocated || !bytes.Contains(opening, []byte("location"))
	for line := range bytes.Lines(head) {
		o.typed = o.typed || isTyped(line)
	}
}

// isTyped reports whether the recorder never writes such a line: a comment, an indented line, or flops such as 1e9.
func isTyped(line []byte) bool {
	_, afterRank := syntax.ScanDigits(line, 0)
	flops, isCompute := bytes.CutPrefix(line[afterRank:], []byte(" compute "))
	if afterRank == 0 || !isCompute {
		return line[0] == '#' || source.IsBlank(line[0])
	}
	power := bytes.TrimLeft(flops, "0123456789.")
	return len(power) > 1 && (power[0] == 'e' || power[0] == 'E') && '0' <= power[1] && power[1] <= '9'
}
