package write

import (
	"cmp"
	"slices"
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
)

// pair writes KEY=VALUE. With an empty value, the caller appends the rest.
func (c *call) pair(key, value string) {
	c.line = append(append(append(append(c.line, ' '), key...), '='), value...)
}

func (c *call) optional(key, value string) {
	if value != "" {
		c.pair(key, value)
	}
}

func (c *call) nonZero(key string, n int64) {
	if n != 0 {
		c.pair(key, "")
		c.line = appendInt(c.line, n)
	}
}

// separate starts item i of a list.
func (c *call) separate(key string, i int) {
	if i == 0 {
		c.pair(key, "")
	} else {
		c.line = append(c.line, ',')
	}
}

func (c *call) requestName(id trace.RequestID) string {
	if id == trace.NullRequest {
		return "null"
	}
	return c.names.RequestName(id)
}

func indexOf(bad []trace.BadArgument, key string) int {
	return slices.IndexFunc(bad, func(b trace.BadArgument) bool { return b.Key == key })
}

// bad is the value of an argument that MPI rejects, or "".
func (c *call) bad(key string) string {
	if i := indexOf(c.d.Bad, key); i >= 0 {
		return c.d.Bad[i].Value
	}
	return ""
}

func (c *call) arguments() {
	a, d := c.a, c.d
	if a.Kind.IsSendRecv() {
		c.tag("stag", a.Send.Tag)
		c.tag("rtag", a.Recv.Tag)
	}
	c.buffer("sbuf", d.SendAddress)
	c.buffer("rbuf", d.RecvAddress)
	c.optional("op", d.Op)
	if d.InPlace {
		c.word("inplace")
	}
	c.types("stypes", d.SendTypes)
	c.types("rtypes", d.RecvTypes)
	if k := a.Kind.Blocking(); k == trace.Alltoallv || k == trace.NeighborAlltoallv {
		c.displacements("sdispls", d.SendDispls)
		c.displacements("rdispls", d.RecvDispls)
	} else if d.SendDispls != nil {
		c.displacements("displs", d.SendDispls)
	} else {
		c.displacements("displs", d.RecvDispls)
	}
	c.neighbors("sources", d.Sources)
	c.neighbors("dests", d.Dests)
	c.split()
	c.rma()
	if c.namesComm() {
		c.pair("comm", c.names.Comm(a.Comm).Name())
	}
	c.optional("win", d.Window)
	if d.Message != trace.NullRequest {
		c.pair("msg", c.requestName(d.Message))
	}
	c.requests()
	c.nonZero("thread", int64(d.Thread))
	if a.Kind == trace.End {
		c.exit()
	}
	c.badArguments()
}

// namesComm reports whether the line needs comm=. Some calls get their communicator from another argument.
func (c *call) namesComm() bool {
	switch k := c.a.Kind; {
	case c.a.Comm == trace.World, c.bad("comm") != "":
		return false
	case k == trace.Start, k == trace.CommCreateGroup, k == trace.IntercommCreate:
		return false
	case k == trace.Recv, k == trace.Irecv:
		return c.d.Message == trace.NullRequest
	}
	return true
}

func (c *call) tag(key string, tag trace.Tag) {
	if tag != 0 {
		c.pair(key, "")
		c.line = appendTag(c.line, tag)
	}
}

func (c *call) buffer(key string, address datatype.Address) {
	if address != 0 {
		c.pair(key, "")
		c.line = appendAddress(c.line, address)
	}
}

func appendAddress(line []byte, address datatype.Address) []byte {
	return strconv.AppendInt(append(line, "0x"...), int64(address), 16)
}

func (c *call) types(key string, ids []datatype.ID) {
	bad := c.d.Bad
	for i, id := range ids {
		c.separate(key, i)
		c.item(c.typeName(id), id == datatype.Derived, key, &bad)
	}
}

func (c *call) displacements(key string, displs []int64) {
	for i, displ := range displs {
		c.separate(key, i)
		c.line = appendInt(c.line, displ)
	}
}

func (c *call) neighbors(key string, ranks []trace.Rank) {
	for i, rank := range ranks {
		c.separate(key, i)
		c.line = appendPeer(c.line, rank)
	}
}

func (c *call) split() {
	switch split := c.d.Split; {
	case !split.Known:
		return
	case split.Color == trace.NoColor:
		c.pair("color", cmp.Or(c.bad("color"), "null"))
	default:
		c.line = appendInt(append(c.line, " color="...), split.Color)
	}
	c.line = appendInt(append(c.line, " key="...), c.d.Split.Key)
}

func (c *call) requests() {
	bad := c.d.Bad
	for i, id := range c.d.Requests {
		c.separate("req", i)
		c.item(c.requestName(id), id == trace.NullRequest, "req", &bad)
	}
}

// item writes an item of a list. One that is null stands for the key's next bad argument, while there is any.
func (c *call) item(name string, null bool, key string, bad *[]trace.BadArgument) {
	if i := indexOf(*bad, key); null && i >= 0 {
		name, *bad = (*bad)[i].Value, (*bad)[i+1:]
	}
	c.line = append(c.line, name...)
}

// badArguments writes those that have no place in a field or a list.
func (c *call) badArguments() {
	for i, bad := range c.d.Bad {
		switch bad.Key {
		case "req", "stypes", "rtypes", "root", "color":
		default:
			if indexOf(c.d.Bad, bad.Key) == i {
				c.pair(bad.Key, bad.Value)
			}
		}
	}
}

func (c *call) exit() {
	c.nonZero("signal", int64(c.d.Exit.Signal))
	c.nonZero("status", int64(c.d.Exit.Status))
	if c.d.Exit.Stopped {
		c.word("stopped")
	}
	if c.d.Exit.First {
		c.word("first")
	}
}
