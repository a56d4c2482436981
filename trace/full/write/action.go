package write

import (
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// AppendAction adds the line of an action of a world rank. The action is in the form that the reader gives it,
// and d stands for its details. A Side needs no Unit, and a Start no sides.
//
// Results are written only if d.Outcome is not Unobserved. The statuses of a wait or test that is Done are those of
// the requests that it completed. A request that MPI rejects is a NullRequest, beside its entry in d.Bad.
func AppendAction(line []byte, rank trace.Rank, a *trace.Action, d *trace.Details, names Names) []byte {
	c := call{line, rank, a, d, names}
	c.line = appendInt(c.line, rank)
	c.word(c.name())
	c.fields()
	c.arguments()
	c.results()
	return append(c.line, '\n')
}

// A call is an action whose line is being written.
type call struct {
	line  []byte
	rank  trace.Rank
	a     *trace.Action
	d     *trace.Details
	names Names
}

func (c *call) word(w string)  { c.line = append(append(c.line, ' '), w...) }
func (c *call) number(n int64) { c.line = appendInt(append(c.line, ' '), n) }

func (c *call) isBlockForm() bool {
	return c.a.Kind.Blocking() == trace.ReduceScatter && c.a.Recv.Counts == nil
}

func (c *call) name() string {
	switch k := c.a.Kind; {
	case k == trace.Start:
		return "start"
	case k == trace.SendInit && c.d.Mode == trace.Issend:
		return "ssend_init"
	case k == trace.SendInit && c.d.Mode == trace.Ibsend:
		return "bsend_init"
	case k == trace.Recv && c.hasMessage():
		return "mrecv"
	case k == trace.Irecv && c.hasMessage():
		return "imrecv"
	case k == trace.ReduceScatter && c.isBlockForm():
		return "reducescatter_block"
	case c.isBlockForm():
		return "ireducescatter_block"
	}
	return c.a.Kind.String()
}

// roles lists the fields of the line.
func (c *call) roles() []syntax.Role {
	like := c.a.Kind
	switch k := like.Blocking(); {
	case k == trace.Start, k.IsCompletion() && (c.namesRequests() || k <= trace.Test && c.a.Key == trace.Unnamed):
		return nil
	case k == trace.SendInit:
		like = trace.Send
	case k == trace.RecvInit:
		like = trace.Recv
	case k.IsProbe():
		return probeRoles
	case c.hasMessage():
		return matchedRoles
	case k == trace.TypeCommit, k == trace.TypeFree:
		return matchedRoles[1:]
	case k == trace.NeighborAllgather, k == trace.NeighborAlltoall:
		like = trace.Allgather
	case k == trace.NeighborAllgatherv:
		like = trace.Allgatherv
	case k == trace.NeighborAlltoallv:
		return neighborAlltoallvRoles
	case c.isBlockForm():
		like = trace.Allreduce
	case k.FullOnly():
		return nil
	}
	return syntax.LayoutOf(like, syntax.Current).Roles
}

var (
	probeRoles             = []syntax.Role{syntax.RoleSrc, syntax.RoleTag}
	matchedRoles           = []syntax.Role{syntax.RoleRoom, syntax.RoleType}
	neighborAlltoallvRoles = []syntax.Role{
		syntax.RoleSendCounts, syntax.RoleRecvCounts, syntax.RoleSendType, syntax.RoleRecvType,
	}
)

func (c *call) namesRequests() bool { return len(c.d.Requests) > 0 }

// hasMessage reports whether the line has msg=.
func (c *call) hasMessage() bool { return c.d.Message != trace.NullRequest || c.bad("msg") != "" }

func (c *call) fields() {
	for _, role := range c.roles() {
		c.field(role)
	}
	switch c.a.Kind {
	case trace.Abort:
		c.number(int64(c.d.Exit.Status))
	case trace.Unfreed:
		c.word(string(c.d.Leak.Object))
		c.number(int64(c.d.Leak.Count))
	case trace.Unsupported:
		c.word(c.d.Function)
	}
}

func (c *call) field(role syntax.Role) {
	a := c.a
	switch role {
	case syntax.RoleFlops, syntax.RoleSeconds:
		c.amount()
	case syntax.RoleDash:
		c.word("-")
	case syntax.RoleAccess:
		c.word(a.Access.String())
	case syntax.RoleDst:
		c.peer(a.Send.Peer)
	case syntax.RoleSrc:
		c.peer(a.Recv.Peer)
	case syntax.RoleTarget:
		c.peer(a.MainSide().Peer)
	case syntax.RoleRoot:
		c.root()
	case syntax.RoleTag:
		c.line = appendTag(append(c.line, ' '), a.MainSide().Tag)
	case syntax.RoleCount, syntax.RoleRoom, syntax.RoleBytes:
		c.number(a.MainSide().Count)
	case syntax.RoleSendCount:
		c.number(a.Send.Count)
	case syntax.RoleRecvCount:
		c.number(a.Recv.Count)
	case syntax.RoleSendTotal:
		c.total(&a.Send, c.d.SendTypes)
	case syntax.RoleRecvTotal:
		c.total(&a.Recv, c.d.RecvTypes)
	case syntax.RoleSendCounts:
		c.counts(&a.Send, c.d.SendTypes)
	case syntax.RoleRecvCounts:
		c.counts(&a.Recv, c.d.RecvTypes)
	case syntax.RoleType:
		c.word(c.typeName(a.MainSide().Type))
	case syntax.RoleSendType:
		c.word(c.typeName(a.Send.Type))
	case syntax.RoleRecvType:
		c.word(c.typeName(a.Recv.Type))
	case syntax.RoleKeySrc:
		c.peer(a.Key.Src)
	case syntax.RoleKeyDst:
		c.peer(a.Key.Dst)
	case syntax.RoleKeyTag:
		c.line = appendTag(append(c.line, ' '), a.Key.Tag)
	case syntax.RoleRequests:
		if a.Requests > 0 || a.Requests == 0 && a.Kind == trace.Waitall {
			c.number(int64(a.Requests))
		}
	default:
		c.number(0)
	}
}

// amount writes whole numbers of everyday size in full, which is quick, and any other in its shortest exact form.
func (c *call) amount() {
	if amount := c.a.Amount; amount < 1e15 && amount == float64(int64(amount)) {
		c.number(int64(amount))
		return
	}
	c.line = strconv.AppendFloat(append(c.line, ' '), c.a.Amount, 'g', -1, 64)
}

func (c *call) peer(r trace.Rank) { c.line = appendPeer(append(c.line, ' '), r) }

func appendPeer(line []byte, r trace.Rank) []byte {
	switch r {
	case trace.AnySource:
		return append(line, "any"...)
	case trace.NullPeer:
		return append(line, "null"...)
	}
	return appendInt(line, r)
}

func appendTag(line []byte, tag trace.Tag) []byte {
	if tag == trace.AnyTag {
		return append(line, "any"...)
	}
	return appendInt(line, tag)
}

func (c *call) root() {
	root := c.a.Root
	if bad := c.bad("root"); bad != "" {
		c.word(bad)
		return
	}
	if c.a.Comm == trace.World || !c.names.Comm(c.a.Comm).IsInter() {
		c.number(int64(root))
		return
	}
	first, _ := c.names.Comm(c.a.Comm).Groups(0)
	switch second := trace.Rank(len(first)); {
	case root == c.a.Self:
		c.word("root")
	case root >= second && c.a.Self < second:
		c.peer(root - second)
	default:
		c.peer(root)
	}
}

// elements is the count that the program gave for a peer. The side of an MPI_Alltoallw holds bytes instead.
func (c *call) elements(s *trace.Side, types []datatype.ID, peer int) int64 {
	if peer >= len(types) || s.Counts[peer] <= 0 {
		return s.Counts[peer]
	}
	size := types[peer].Size()
	if declared := c.names.Types().Declared(types[peer]); declared != nil {
		size = declared.Size()
	}
	return s.Counts[peer] / int64(max(size, 1))
}

func (c *call) counts(s *trace.Side, types []datatype.ID) {
	for peer := range s.Counts {
		c.number(c.elements(s, types, peer))
	}
}

func (c *call) total(s *trace.Side, types []datatype.ID) {
	var sum int64
	for peer := range s.Counts {
		sum += max(c.elements(s, types, peer), 0)
	}
	c.number(sum)
}

// typeName is "null" for a side that has no type, since MPI ignores or rejects it.
func (c *call) typeName(id datatype.ID) string {
	switch {
	case id > datatype.MaxID:
		return c.names.Types().Name(id)
	case id == datatype.Derived:
		return "null"
	}
	return id.String()
}
