package trace

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
)

// recordedHeader starts what a Writer makes of a recording, whose other signs are lost in writing.
const recordedHeader = "# recorded by SimGrid"

// recordedOpening is how the recorder starts a file. People start with a comment, or leave out init.
var recordedOpening = regexp.MustCompile(`^(\d+ (location|compute) .*\n)*\d+ init\r?\n`)

// fromRecorder reports whether SimGrid's recorder wrote a trace whose reading is settled. Its file names
// prove that. Once they are gone, the lines must all have the recorder's form, and either the layout or
// some line must be one that people do not make.
func (t *Trace) fromRecorder(e *evidence) bool {
	if bytes.HasPrefix(t.files[0].head(), []byte(recordedHeader)) {
		return true
	}
	if r := &t.reading; r.time != 0 || r.dialect != Current || !t.framed() || e.has(signUndefinedPeer) {
		return r.recorded
	}
	allFields := !e.has(signUntypedSend | signShortReceive)
	return allFields && (e.has(signRecorded) || t.laidOutByRecorder()) && t.opensAsRecorded()
}

// framed reports whether the trace shows where ranks start and end.
func (t *Trace) framed() bool { return t.Has(Init) || t.Has(Finalize) }

// laidOutByRecorder reports whether an index lists one file for each rank. In a folder that is named
// after the index, files without the recorder's names are those of a conversion.
func (t *Trace) laidOutByRecorder() bool {
	return len(t.indexes) > 0 && len(t.files) > 1 && len(t.files) == len(t.ranks) &&
		!strings.HasSuffix(filepath.Dir(t.files[0].path), filesSuffix)
}

// opensAsRecorded reports whether each file starts with an init, which has a source position if any line has.
func (t *Trace) opensAsRecorded() bool {
	for _, f := range t.files {
		head := f.head()
		if len(head) == 0 {
			continue // the run aborted
		}
		opening := recordedOpening.Find(head)
		if opening == nil || len(t.sources) > 0 && !bytes.Contains(opening, []byte("location")) {
			return false
		}
	}
	return true
}
