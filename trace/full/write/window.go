package write

import (
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
)

// rma writes the arguments that only one-sided calls have.
func (c *call) rma() {
	r := &c.d.RMA
	if m := r.Memory; m.Known {
		c.line = appendInt(append(c.line, " size="...), m.Size)
		c.line = appendInt(append(c.line, " disp_unit="...), m.DispUnit)
	}
	if r.Memory.Base != 0 {
		c.line = strconv.AppendUint(append(c.line, " base=0x"...), uint64(r.Memory.Base), 16)
	}
	if r.Memory.Dynamic {
		c.word("dynamic")
	}
	if t := r.Target; t.Known {
		c.line = appendInt(append(c.line, " tdisp="...), t.Disp)
		c.line = appendInt(append(c.line, " tcount="...), t.Count)
		if t.Type != datatype.Derived {
			c.pair("ttype", c.typeName(t.Type))
		}
	}
	if r.HasPeer {
		c.line = appendPeer(append(c.line, " target="...), r.Peer)
	}
	if r.Exclusive {
		c.pair("lock", "exclusive")
	}
	c.neighbors("group", r.Group)
	if r.HasGroup && len(r.Group) == 0 {
		c.pair("group", "empty")
	}
	written := 0
	for bit, name := range trace.AssertNames {
		if r.Asserts&(1<<bit) != 0 {
			c.separate("assert", written)
			c.line = append(c.line, name...)
			written++
		}
	}
}
