package onesided

import (
	"fmt"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// checkMemory reports whether a window can have this memory.
func (c *checker) checkMemory(create trace.Ref, m trace.WindowMemory) bool {
	switch {
	case m.Known && m.Size < 0:
		c.report(diagnose.InvalidArgument, create, fmt.Sprintf("has the negative size %d", m.Size),
			"Pass the size in bytes, or 0 on a rank that exposes no memory.")
	case m.Known && m.DispUnit <= 0:
		c.report(diagnose.InvalidArgument, create, fmt.Sprintf("has the displacement unit %d", m.DispUnit),
			"Pass the size of one element of the window, or 1 to count displacements in bytes.")
	default:
		return true
	}
	return false
}

// fetches reports whether a transfer brings data back from its target.
func fetches(k trace.Kind) bool {
	return k != trace.Put && k != trace.Rput && k != trace.Accumulate && k != trace.Raccumulate
}

// targetBuffer checks where a transfer goes, and returns those bytes as offsets in the target's memory.
// The buffer is empty if they are in error, or not known.
func (c *checker) targetBuffer(call trace.Ref, a *trace.Action, w *window) datatype.Buffer {
	t, peer := a.Details().RMA.Target, a.MainSide().Peer
	if !t.Known {
		return datatype.Buffer{}
	}
	if t.Count < 0 {
		c.report(diagnose.InvalidArgument, call, fmt.Sprintf("has the negative target count %d", t.Count),
			"Pass the number of copies of the target type.")
		return datatype.Buffer{}
	}
	data := c.Trace.Types().Data(0, t.Type)
	data.Bytes = datatype.Bytes(t.Count) * data.Unit()
	memory := w.parts[peer]
	if data.Type() == nil || !c.checkSignature(call, a, data) || memory == nil || data.Bytes == 0 {
		return datatype.Buffer{}
	}
	buffer := datatype.Buffer{Address: datatype.Address(t.Disp), Count: t.Count, Type: data.Type()}
	if !memory.Dynamic && (!memory.Known || !c.checkBounds(call, &buffer, peer, memory)) {
		return datatype.Buffer{}
	}
	if data.TrueSize() != a.MainSide().Data().TrueSize() && !fetches(a.Kind) {
		return datatype.Buffer{} // only a part of it is written
	}
	return buffer
}

// checkSignature reports whether the two sides of a transfer fit, which they must as a send and its receive do.
func (c *checker) checkSignature(call trace.Ref, a *trace.Action, target datatype.Data) bool {
	m := datatype.Message{Sent: a.MainSide().Data(), Room: target, TrueSizes: true}
	from, to := "origin", "target"
	if fetches(a.Kind) {
		m.Sent, m.Room, from, to = m.Room, m.Sent, to, from
	}
	kind := diagnose.TypeMismatch
	if datatype.Compare(m.Sent, m.Room) == nil {
		if !m.Truncated() {
			return true
		}
		kind = diagnose.Truncation
	}
	c.report(kind, call, fmt.Sprintf("moves %s at the %s into %s at the %s%s",
		diagnose.Amount(m.Sent), from, diagnose.Amount(m.Room), to, datatype.Where(m.Sent, m.Room)),
		"Give the origin and the target counts and types that describe the same elements.")
	return false
}

// checkBounds turns the address of a buffer from a displacement into bytes, and reports whether it is in the window.
func (c *checker) checkBounds(call trace.Ref, buffer *datatype.Buffer, target trace.Rank, memory *part) bool {
	disp, dispUnit := buffer.Address, datatype.Address(memory.DispUnit)
	if disp < 0 {
		c.report(diagnose.InvalidArgument, call, fmt.Sprintf("has the negative target displacement %d", int64(disp)),
			"A displacement counts from the start of the target's window.")
		return false
	}
	var span datatype.Span
	if disp <= datatype.MaxAddress/dispUnit {
		buffer.Address *= dispUnit
		span = buffer.Span()
	}
	if span.Len() > 0 && span.Start >= 0 && span.End <= memory.Size {
		return true
	}
	reached := "memory far outside"
	if span.Len() > 0 {
		reached = fmt.Sprintf("bytes %d to %d of", span.Start, span.End-1)
	}
	c.report(diagnose.BadEpoch, call,
		fmt.Sprintf("reaches %s the window of rank %d, which has %s", reached, target, unit.ExactBytes(memory.Size)),
		fmt.Sprintf("The size of a window is in bytes, and a displacement is in the target's unit, here %s. "+
			"Check both, and the target count.", unit.ExactBytes(memory.DispUnit)),
		diagnose.At(trace.Ref{Rank: target, Index: memory.created}, "creates the window"))
	return false
}
