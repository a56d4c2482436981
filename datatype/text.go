package datatype

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// LabelWidth is the room for the label of a [Row], and the gap after it.
const LabelWidth = len("get_elements  ")

// A Row is one line of a description. A row without a label continues the one before.
type Row struct{ Label, Value string }

type sheet []Row

func (s *sheet) row(label, format string, args ...any) {
	*s = append(*s, Row{label, fmt.Sprintf(format, args...)})
}

// Text is the description as lines for a person, with a picture that fits in the given width.
func (d Description) Text(width int) string { return Text(d.Rows(width)) }

// Text sets rows out as lines.
func Text(rows []Row) string {
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&text, "%-*s%s\n", LabelWidth, row.Label, row.Value)
	}
	return text.String()
}

// Rows are the lines of [Description.Text]. The width includes the labels.
func (d Description) Rows(width int) []Row {
	var s sheet
	switch {
	case d.ID > MaxID:
		s.row("type", "%s = %s", d.typ.name, shortened(d.Expression))
	case d.Replayable:
		s.row("type", "%s", d.Expression)
		s.row("trace id", "%d, replayable", d.ID)
	default:
		s.row("type", "%s", d.Expression)
		s.row("trace id", "%d, not replayable: up to SimGrid 3.28 its count is in bytes", d.ID)
	}
	if d.typ == nil {
		s.row("size", "unknown: a trace does not record what a derived type holds")
	} else {
		d.writeMeasures(&s, width-LabelWidth)
		d.writeReceive(&s)
		d.writePicture(&s, max(width-LabelWidth, 1))
	}
	d.writeTracers(&s)
	return s
}

func (d Description) writeMeasures(s *sheet, width int) {
	t := d.typ
	if d.SimGridSize != nil && *d.SimGridSize != t.size {
		s.row("size", "%s in MPI, but %d in SimGrid and so in a trace", quantity(t.size, "byte"), *d.SimGridSize)
	} else {
		s.row("size", "%s", quantity(t.size, "byte"))
	}
	s.row("bounds", "lb %d, extent %d", t.bounds.Start, t.bounds.Len())
	if t.data != t.bounds {
		s.row("true bounds", "lb %d, extent %d", t.data.Start, t.data.Len())
	}
	s.row("elements", "%s", shortened(d.Signature))
	if t.isBasic() {
		return
	}
	const more = " …"
	offsets := ""
	for element := range t.Elements() {
		next := fmt.Sprintf("%s %d", offsets, element.Offset)
		if offsets != "" && len(next)+len(more) > width {
			offsets += more
			break
		}
		offsets = next
	}
	s.row("at offsets", "%s", offsets[1:])
}

func (d Description) writeReceive(s *sheet) {
	if d.Received == nil {
		return
	}
	received, size := *d.Received, d.typ.size
	parts := ""
	if size > 0 {
		parts = ": " + quantity(received/size, "whole copy")
		if rest := received % size; rest > 0 {
			parts += " and " + quantity(rest, "byte")
		}
	}
	s.row("received", "%s%s", quantity(received, "byte"), parts)
	if d.Count != nil && received > Bytes(*d.Count)*size {
		s.row("", "more than %s can hold: MPI_ERR_TRUNCATE", quantity(*d.Count, "copy"))
	}
	s.row("get_count", "%v", d.GetCount)
	s.row("get_elements", "%v", d.GetElements)
}

// buffer is how many copies to draw and how many bytes arrive: by default, what fits exactly.
func (d Description) buffer() (copies int64, received Bytes) {
	copies, size := 1, d.typ.size
	if d.Count != nil {
		copies = *d.Count
	} else if d.Received != nil && size > 0 {
		copies = int64(max(*d.Received-1, 0)/size) + 1
	}
	if d.Received != nil {
		return copies, *d.Received
	}
	return copies, Bytes(copies) * size
}

func (d Description) writePicture(s *sheet, width int) {
	copies, received := d.buffer()
	layout, err := d.typ.Layout(copies, received, width)
	if err != nil {
		s.row("layout", "not drawn: %v", err)
	}
	if len(layout.Cells) == 0 {
		return
	}
	s.row("layout", "%s, %s", quantity(copies, "copy"), layout.scale())
	s.picture(layout, d.Received != nil, width)
	s.row("", Legend)
}

// scale tells what the cells cover. There must be some.
func (l Layout) scale() string {
	scale := quantity(l.Cells[0].Span.Len(), "byte")
	if l.Estimated {
		scale += ", averaged"
	}
	return fmt.Sprintf("offsets %d to %d; each cell is %s", l.Span.Start, l.Span.End, scale)
}

func (s *sheet) picture(layout Layout, markEnd bool, width int) {
	s.row("", "%v", layout)
	if markEnd && layout.LastCell >= 0 {
		s.row("", "%s", pointAt(layout.LastCell, fmt.Sprintf("ends at offset %d", layout.End), width))
	}
}

// shortened keeps a list of thousands of blocks from pushing all else off the screen.
func shortened(text string) string {
	const most = 300
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}

// pointAt puts a caret in a column, with a label on whichever side has room.
func pointAt(column int, label string, width int) string {
	if length := utf8.RuneCountInString(label); column+2+length > width && column > length {
		return fmt.Sprintf("%*s ^", column-1, label)
	}
	return strings.Repeat(" ", column) + "^ " + label
}

func (d Description) writeTracers(s *sheet) {
	if d.Tracers == nil {
		return
	}
	const columns = "%-16s%-22s %s"
	s.row("in a trace", columns, "SimGrid", "writes "+quantity(*d.Count, "copy")+" as",
		fmt.Sprintf("means by \"%v\"", Written{*d.Count, d.ID}))
	for _, tracing := range d.Tracers {
		meaning := quantity(*d.Count, "copy") + " of unknown size"
		if tracing.unused {
			meaning = "never written"
		} else if tracing.Bytes != nil {
			meaning = quantity(*tracing.Bytes, "byte")
		}
		s.row("", columns, tracing.Releases, cmp.Or(tracing.Written, "their bytes, and -1"), meaning)
	}
}

// quantity counts a noun: "1 byte", "2 bytes", "2 copies".
func quantity[N ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, found := strings.CutSuffix(noun, "y"); found {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
