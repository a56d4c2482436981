package trace

import "iter"

// A Format is what the reader of a trace can tell later about its text.
type Format interface {
	// Name is the format's name for people, such as "untagged".
	Name() string
	// Text, Texts, Fields and Notes serve the methods of Trace with these names.
	Text(*Trace, Ref) string
	Texts(*Trace) iter.Seq2[Ref, []byte]
	Fields(*Trace, Ref) []Field
	Notes(*Trace) []Note
}

// ChangedText stands for the text of a line whose file has changed since it was read.
const ChangedText = "(the file has changed on disk)"

// A Field is one field of a line, decoded. Its strings are safe for a terminal.
type Field struct {
	Name  string // such as "destination" or "send count"
	Text  string // as written; "" if the line leaves it out
	Value string // what it means
	Note  string // why it is read so, where that is not plain
}

// A Note is a place where smpirun would abort on the trace or misread it.
type Note struct {
	Name   string // short and stable, such as "shifted-key"
	Ref    Ref    // its Rank is NoRank for a note on a whole file or on an index
	Place  Place
	Effect string // a clause that starts with "SimGrid"
	Hint   string // whether converting the trace helps
}

// Hints for a Note.
const (
	ConvertRepairs = "rankstep convert --to current repairs this for smpirun."
	ConvertCannot  = "rankstep convert cannot repair this."
)

// Format is the format that the trace was read from.
func (t *Trace) Format() Format { return t.format }

// Text is the action's line as it stands in the file, without the blanks around it, or ChangedText.
// It may hold control characters: see wording.Printable.
func (t *Trace) Text(ref Ref) string { return t.format.Text(t, ref) }

// Texts yields the text of every action in the order of the files, reading each file once.
// It is the fast way to search a trace. The text is valid only until the next is yielded.
func (t *Trace) Texts() iter.Seq2[Ref, []byte] { return t.format.Texts(t) }

// Fields decodes the action at ref field by field. It is empty if the file has changed on disk.
func (t *Trace) Fields(ref Ref) []Field { return t.format.Fields(t, ref) }

// Notes has the first place for each reason, in the trace's text or files, why smpirun would go wrong.
func (t *Trace) Notes() []Note { return t.format.Notes(t) }
