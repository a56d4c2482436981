package datatype

import "fmt"

// A Message is what a send gives, and what the receive that takes it has room for.
type Message struct {
	Sent, Room Data
	// TrueSizes says that the run used the standard's sizes, and not SimGrid's.
	TrueSizes bool
}

// Sizes are those of the data and of the room, as the run compares them.
func (m Message) Sizes() (sent, room Bytes) {
	if m.TrueSizes {
		return m.Sent.TrueSize(), m.Room.TrueSize()
	}
	return m.Sent.Bytes, m.Room.Bytes
}

// Truncated reports whether the data is larger than the room.
func (m Message) Truncated() bool {
	sent, room := m.Sizes()
	return sent > room
}

// Status is what MPI_Get_count and MPI_Get_elements say of a message that is not truncated.
func (m Message) Status() (count, elements Count) {
	sent, _ := m.Sizes()
	if t := m.Room.Type(); m.TrueSizes && t != nil {
		return t.GetCount(sent), t.GetElements(sent)
	}
	count = m.Room.ID.GetCount(sent)
	return count, count
}

// Rows draw both buffers, and tell what arrived. Both types must be known. The width includes the labels.
func (m Message) Rows(width int) []Row {
	var s sheet
	width = max(width-LabelWidth, 1)
	sent, room := m.Sizes()
	s.buffer("sent", m.Sent, sent, nil, width)
	s.buffer("room", m.Room, room, new(m.Sent.TrueSize()), width)
	d := Compare(m.Sent, m.Room)
	switch {
	case d != nil && d.Offset < m.Room.TrueSize():
		s.row("mismatch", "%v", d)
	case m.Truncated():
		s.row("truncated", "%s too many%s", quantity(sent-room, "byte"), Where(m.Sent, m.Room))
	default:
		count, elements := m.Status()
		s.row("arrived", "%d of %s", sent, quantity(room, "byte"))
		s.row("get_count", "%v", count)
		s.row("get_elements", "%v", elements)
	}
	s.row("", Legend)
	s.definition("send type", m.Sent.Declared)
	s.definition("receive type", m.Room.Declared)
	return s
}

// buffer draws the copies of one side. If received is nil, they are full.
func (s *sheet) buffer(label string, d Data, size Bytes, received *Bytes, width int) {
	copies := int64(0)
	if d.Unit() > 0 && d.Bytes > 0 {
		copies = int64((d.Bytes-1)/d.Unit()) + 1
	}
	amount := quantity(size, "byte") + " of " + d.TypeName()
	if d.Unit() > 0 && d.Bytes%d.Unit() == 0 {
		amount = fmt.Sprintf("%d × %s = %s", copies, d.TypeName(), quantity(size, "byte"))
	}
	s.row(label, "%s", amount)
	filled := d.TrueSize()
	if received != nil {
		filled = *received
	}
	layout, err := d.Type().Layout(copies, filled, width)
	if err != nil {
		s.row("", "not drawn: %v", err)
	}
	if len(layout.Cells) > 0 {
		s.row("", "%s", layout.scale())
		s.picture(layout, received != nil, width)
	}
}

func (s *sheet) definition(label string, t *Type) {
	if t != nil {
		s.row(label, "%s = %s", t.name, shortened(t.expression))
		s.row("", "holds %s", shortened(t.Signature()))
	}
}
