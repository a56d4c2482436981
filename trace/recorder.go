package trace

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
)

// origin is how much speaks for SimGrid's recorder as the writer of a trace.
type origin uint8

const (
	typed    origin = iota
	presumed        // it has the recorder's form and layout, which a person may have followed too
	recorded
)

// originHeaders start what a Writer makes of a recording, whose other signs are lost in writing.
var originHeaders = [...]string{presumed: "# presumably recorded by SimGrid", recorded: "# recorded by SimGrid"}

var (
	// recordedOpening is how the recorder starts a file. People start with a comment, or leave out init.
	recordedOpening = regexp.MustCompile(`^(\d+ (location|compute) .*\n)*\d+ init\r?\n`)
	// typedLine is one that the recorder never writes: a comment, an indented line, or flops such as 1e9.
	typedLine = regexp.MustCompile(`(?m)^([ \t#]|\d+ compute [\d.]+[eE]\d)`)
	// measuredLine is a computation with more digits than people type.
	measuredLine = regexp.MustCompile(`(?m)^\d+ compute (\d+\.\d{3}|\d{3,}\.\d)`)
)

// findOrigin tells whether SimGrid's recorder wrote a trace whose reading is settled. Its file names
// prove that. Once they are gone, the lines must all have the recorder's form, and either the layout or
// some line must be one that people do not make.
func (t *Trace) findOrigin(e *evidence) origin {
	head := t.files[0].head()
	for _, o := range [...]origin{presumed, recorded} {
		if bytes.HasPrefix(head, []byte(originHeaders[o])) {
			return o
		}
	}
	if r := &t.reading; r.time != 0 || r.dialect != Current || !t.framed() || e.has(signUndefinedPeer) {
		if r.recorded {
			return recorded
		}
		return typed
	}
	allFields := !e.has(signUntypedSend | signShortReceive)
	switch {
	case !allFields || !e.has(signRecorded) && !t.laidOutByRecorder() || !t.opensAsRecorded():
		return typed
	case e.has(signRecorded) || measuredLine.Match(head):
		return recorded
	}
	return presumed
}

// framed reports whether the trace shows where ranks start and end.
func (t *Trace) framed() bool { return t.Has(Init) || t.Has(Finalize) }

// laidOutByRecorder reports whether an index lists one file for each rank. In a folder that is named
// after the index, files without the recorder's names are those of a conversion.
func (t *Trace) laidOutByRecorder() bool {
	return len(t.indexes) > 0 && len(t.files) > 1 && len(t.files) == len(t.ranks) &&
		!strings.HasSuffix(filepath.Dir(t.files[0].path), filesSuffix)
}

// opensAsRecorded reports whether each file starts with an init, which has a source position if any
// line has, and goes on without a typed line.
func (t *Trace) opensAsRecorded() bool {
	for _, f := range t.files {
		head := f.head()
		if len(head) == 0 {
			continue // the run aborted
		}
		opening := recordedOpening.Find(head)
		located := len(t.sources) == 0 || bytes.Contains(opening, []byte("location"))
		if opening == nil || !located || typedLine.Match(head) {
			return false
		}
	}
	return true
}
