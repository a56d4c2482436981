package write

import (
	"slices"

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

func (c *call) isBad(key string) bool {
	return slices.ContainsFunc(c.d.Bad, func(bad trace.BadArgument) bool { return bad.Key == key })
}

func (c *call) arguments() {
	a, d := c.a, c.d
	if a.Kind.IsSendRecv() {
		c.tag("stag", a.Send.Tag)
		c.tag("rtag", a.Recv.Tag)
	}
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
	for _, bad := range d.Bad {
		if !isRequest(bad) {
			c.pair(bad.Key, bad.Value)
		}
	}
}

// namesComm reports whether the line needs comm=. Some calls get their communicator from another argument.
func (c *call) namesComm() bool {
	switch k := c.a.Kind; {
	case c.a.Comm == trace.World, c.isBad("comm"):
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

func (c *call) types(key string, ids []datatype.ID) {
	for i, id := range ids {
		c.separate(key, i)
		c.line = append(c.line, c.typeName(id)...)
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
		c.pair("color", "null")
	default:
		c.line = appendInt(append(c.line, " color="...), split.Color)
	}
	c.line = appendInt(append(c.line, " key="...), c.d.Split.Key)
}

// requests writes the names, and then the handles that MPI rejects. That of a Start is also its name.
func (c *call) requests() {
	n := 0
	for _, id := range c.d.Requests {
		if c.a.Kind != trace.Start || !c.isBad("req") {
			c.separate("req", n)
			c.line, n = append(c.line, c.requestName(id)...), n+1
		}
	}
	for _, bad := range c.d.Bad {
		if isRequest(bad) {
			c.separate("req", n)
			c.line, n = append(c.line, bad.Value...), n+1
		}
	}
}

func (c *call) exit() {
	c.nonZero("signal", int64(c.d.Exit.Signal))
	c.nonZero("status", int64(c.d.Exit.Status))
	if c.d.Exit.Stopped {
		c.word("stopped")
	}
}
