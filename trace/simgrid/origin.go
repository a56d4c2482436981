package simgrid

import (
	"bytes"
	"regexp"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

var (
	// recordedOpening is how the recorder starts a file. People start with a comment, or leave out init.
	recordedOpening = regexp.MustCompile(`^(\d+ (location|compute) .*\n)*\d+ init\r?\n`)
	// typedLine is one that the recorder never writes: a comment, an indented line, or flops such as 1e9.
	typedLine = regexp.MustCompile(`(?m)^([ \t#]|\d+ compute [\d.]+[eE]\d)`)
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
	unlocated := len(c.Sources()) == 0
	for _, f := range c.files {
		head := f.Head()
		if len(head) == 0 {
			continue // the run aborted
		}
		opening := recordedOpening.Find(head)
		located := unlocated || bytes.Contains(opening, []byte("location"))
		if opening == nil || !located || typedLine.Match(head) {
			return false
		}
	}
	return true
}
