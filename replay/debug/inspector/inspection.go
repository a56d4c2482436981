package inspector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Moment is the position from which a collective is seen.
type Moment struct {
	view.Context
	// History gives the arrival of the members that have left. Without it, that stays blank.
	History *history.History
	// Doing says what a rank is doing.
	Doing func(trace.Rank) string
}

// Inspection is a collective at one moment. It is valid until the engine moves.
type Inspection struct {
	*Comparison
	Moment
	attendance []view.Attendance // by member
	// rows groups the members that are alike.
	rows   [][]*member
	rounds map[*member]roundRange
	flows  map[*member][]flow
}

// rowKey is what the members of a row share.
type rowKey struct {
	attendance view.Attendance
	odd        oddity
	kind       trace.Kind
	root       trace.Rank
	counts     [2]int64
	types      [2]datatype.ID
	// piece is what a member of a reducescatter receives, since all pass the same counts.
	piece int64
	// doing is the kind of action that a missing member is in.
	doing trace.Kind
	// call is what a full trace adds to the name of the call, and group the first member of the rank's group.
	call  string
	group trace.Rank
	site  trace.Site
}

// Inspect takes time in proportion to the number of members.
func Inspect(c *Comparison, at Moment) *Inspection {
	in := &Inspection{
		Comparison: c, Moment: at,
		attendance: make([]view.Attendance, len(c.members)), rounds: map[*member]roundRange{},
	}
	rowOf := map[rowKey]int{}
	for self := range c.members {
		m := &c.members[self]
		state := at.Engine.Rank(m.ref.Rank)
		in.attendance[self] = attendance(m, state)
		key := in.rowKey(m, state)
		i, seen := rowOf[key]
		if !seen {
			i, rowOf[key], in.rows = len(in.rows), len(in.rows), append(in.rows, nil)
		}
		in.rows[i] = append(in.rows[i], m)
	}
	slices.SortStableFunc(in.rows, func(a, b []*member) int { return cmp.Compare(in.urgency(b), in.urgency(a)) })
	return in
}

func (in *Inspection) rowKey(m *member, state replay.RankState) rowKey {
	key := rowKey{attendance: in.attendance[m.self], odd: m.odd, kind: m.action.Kind, root: m.action.Root}
	local, _ := in.comm.Groups(trace.Rank(m.self))
	key.call, key.group = in.particulars(m), local[0]
	if m.present() {
		key.site = in.Trace.Site(m.ref)
	}
	send, recv := in.Trace.Sides(m.action)
	for i, side := range [...]*trace.Side{send, recv} {
		key.counts[i] = -1
		if side != nil {
			key.counts[i], key.types[i] = side.Count, side.Type
		}
	}
	if m.action.Kind.Blocking() == trace.ReduceScatter && m.valid {
		key.piece = in.piece(m)
	}
	if !in.arrived(m) && state.Action.Index >= 0 {
		key.doing = in.Trace.Kind(state.Action)
	}
	return key
}

// particulars is the operation of a member's call, or what a constructor gave it. It may be empty.
func (in *Inspection) particulars(m *member) string {
	if m.action.Kind.IsConstructor() {
		return in.Trace.Result(m.action)
	}
	return m.action.Details().Operation()
}

// piece is the count that a member of a reducescatter receives.
func (in *Inspection) piece(m *member) int64 {
	number, _ := in.comm.Number(m.ref.Rank)
	return m.action.Recv.CountFor(int(number))
}

// urgency puts the culprit's row first and other odd rows next, so that they are in sight among any number.
func (in *Inspection) urgency(row []*member) int {
	switch {
	case row[0].odd == "":
		return 0
	case slices.Contains(row, in.culprit):
		return 2
	}
	return 1
}

func attendance(m *member, state replay.RankState) view.Attendance {
	switch {
	case !m.present():
		return view.Absent
	case state.Action.Index < m.ref.Index:
		return view.Missing
	case state.Action.Index == m.ref.Index && !state.Closing:
		return view.Inside
	}
	return view.Left
}

func (in *Inspection) arrived(m *member) bool {
	return in.attendance[m.self] == view.Inside || in.attendance[m.self] == view.Left
}

// arrival is when a member entered, if it has and that is known.
func (in *Inspection) arrival(m *member) (unit.Seconds, bool) {
	switch {
	case in.attendance[m.self] == view.Inside:
		return in.Engine.Rank(m.ref.Rank).Clock, true
	case in.attendance[m.self] == view.Left && in.History != nil:
		return in.History.Start(m.ref)
	}
	return 0, false
}

// arrivals is the first and the last arrival among some members, and the rank that came last.
func (in *Inspection) arrivals(members []*member) (first, last unit.Seconds, latest trace.Rank, known bool) {
	for i, m := range members {
		at, ok := in.arrival(m)
		if !ok {
			return 0, 0, 0, false
		}
		if i == 0 || at < first {
			first = at
		}
		if at >= last {
			last, latest = at, m.ref.Rank
		}
	}
	return first, last, latest, true
}

// Overview sums up the collective, which the index numbers.
func (in *Inspection) Overview(x *Index, selected trace.Rank) *view.Collective {
	arrived := in.where(in.arrived)
	v := &view.Collective{
		Number: x.Number(in.ID), Total: x.Len(), Kind: in.Trace.Kind(in.model.ref),
		Title: title(in.Trace, in.model.ref) + in.Trace.OnComm(in.ID.Comm), Group: group(in.Trace, in.ID),
		Size: len(in.members), Arrived: len(arrived), Problem: in.problem(), HasMatrix: in.HasMatrix(),
		BufferRows: in.bufferRows(selected),
	}
	site := in.Trace.Site(in.model.ref)
	elsewhere := func(row []*member) bool { return row[0].present() && in.Trace.Site(row[0].ref) != site }
	if !slices.ContainsFunc(in.rows, elsewhere) {
		v.Site = site
	}
	if in.model.valid {
		algorithms := in.Engine.Config().Settings.Algorithms
		call := in.call(in.model, in.firstCall())
		v.Algorithm, v.Rule = algorithms.Explain(call)
		if algorithms.Survey(call).FindsHosts {
			v.Setup = "Early rounds only find out who shares a host, once for all calls."
		}
	}
	for _, attendance := range in.attendance {
		if attendance == view.Left {
			v.Left++
		}
	}
	switch {
	case v.Arrived == 0:
		v.Summary = "No rank has arrived yet."
	case v.Arrived < v.Size:
		missing := worldRanks(in.where(func(m *member) bool { return !in.arrived(m) }))
		v.Summary = fmt.Sprintf("%d of %d have arrived. Missing: %s.", v.Arrived, v.Size, rankset.Named(missing...))
	default:
		v.Summary = fmt.Sprintf("All %d have arrived and %d left.", v.Size, v.Left)
		if first, last, latest, known := in.arrivals(arrived); known && last > first {
			v.Summary += fmt.Sprintf(" Rank %d came last, %s after the first.", latest, (last - first).Short())
		}
	}
	return v
}

// title names a collective by one of its calls. What goes by rank is left out, as are the communicator and request.
func title(tr *trace.Trace, call trace.Ref) string {
	a := tr.Action(call)
	var arguments string
	switch kind := a.Kind.Blocking(); {
	case a.Root == trace.NullPeer && tr.Full():
	case kind == trace.Gatherv:
		arguments = "to " + tr.RootName(&a)
	case kind == trace.Scatterv:
		arguments = "from " + tr.RootName(&a)
	case !kind.ListsCounts() || kind == trace.ReduceScatter:
		arguments = tr.Arguments(&a, call.Rank)
	}
	words := strings.Fields(tr.Spell(&a) + " " + arguments + " " + a.Details().Operation())
	return wording.Printable(strings.Join(words, " "))
}

// group lists the members of a collective, unless they are all ranks.
func group(tr *trace.Trace, id trace.CollectiveID) string {
	if tr.Declares(id.Comm) {
		return view.MemberList(tr.Comm(id.Comm))
	}
	members := tr.Comm(id.Comm).Members()
	if len(members) == tr.Ranks() {
		return ""
	}
	return rankset.Label(slices.Sorted(slices.Values(members)))
}

// Rows is a window on the members, with those that are alike folded into one row.
func (in *Inspection) Rows(selected trace.Rank, first, n int) view.Window[view.MemberRow] {
	m, _ := in.member(selected)
	at := slices.IndexFunc(in.rows, func(row []*member) bool { return slices.Contains(row, m) })
	return view.Cut(len(in.rows), at, first, n, func(i int) view.MemberRow { return in.memberRow(in.rows[i]) })
}

func (in *Inspection) memberRow(row []*member) view.MemberRow {
	ranks := worldRanks(row)
	m, _ := in.member(ranks[0])
	v := view.MemberRow{
		Ref: m.ref, Label: rankset.Label(ranks), Count: len(row), Attendance: in.attendance[m.self], Odd: string(m.odd),
	}
	if in.Trace.Declares(in.ID.Comm) {
		numbers := make([]trace.Rank, len(row))
		for i, member := range row {
			numbers[i], _ = in.comm.Number(member.ref.Rank)
		}
		v.Numbers = rankset.Label(numbers)
	}
	if !in.arrived(m) {
		v.Where = in.Doing(m.ref.Rank)
		if len(row) > 1 {
			v.Where = fmt.Sprintf("rank %d: %s", m.ref.Rank, v.Where)
		}
	} else if first, last, _, known := in.arrivals(row); known {
		v.Arrival = first.String()
		if last.String() != v.Arrival {
			v.Arrival += "…" + last.String()
		}
	}
	if !m.present() {
		v.Ref.Index = in.Trace.Len(m.ref.Rank) - 1
		return v
	}
	v.Call = strings.TrimSpace(in.Trace.Spell(m.action) + " " + wording.Printable(in.particulars(m)))
	v.Site = in.Trace.Site(m.ref)
	v.Places = in.Places.OfAll(ranks, func(r trace.Rank) trace.Ref {
		call, _ := in.Trace.Call(in.ID, r)
		return call
	})
	if m.action.Kind.IsRooted() {
		v.Root = in.Trace.RootName(m.action)
	}
	send, recv := in.Trace.Sides(m.action)
	if send != nil {
		v.Send, v.Sent = in.amount(m, send, trace.Scatter, trace.Alltoall, trace.ReduceScatter)
	}
	if recv != nil {
		v.Receive, v.Received = in.amount(m, recv, trace.Gather, trace.Allgather, trace.Alltoall)
		if m.action.Kind.Blocking() == trace.ReduceScatter && m.valid {
			own := trace.Side{Count: in.piece(m), Unit: recv.Unit, Type: recv.Type, Declared: recv.Declared}
			v.Receive, v.Received = own.Items(), own.Bytes()
		}
	}
	return v
}

// amount words the count of a side, and gives its size in all. In the perMember kinds, the count is for each member.
func (in *Inspection) amount(m *member, side *trace.Side, perMember ...trace.Kind) (string, datatype.Bytes) {
	switch {
	case side.Counts != nil:
		return side.Items() + " in all", side.Bytes()
	case slices.Contains(perMember, m.action.Kind.Blocking()), m.action.Kind.IsNeighborhood():
		return side.Items() + " each", side.Bytes() * datatype.Bytes(in.peers(m, side))
	}
	return side.Items(), side.Bytes()
}

// peers is how many ranks one side of a member's call exchanges data with.
func (in *Inspection) peers(m *member, side *trace.Side) (n int) {
	partners, sources, listed := in.Trace.Partners(m.action)
	if !listed || m.action.Kind.Blocking() == trace.ReduceScatter {
		local, _ := in.comm.Groups(trace.Rank(m.self))
		return len(local)
	}
	if side == &m.action.Recv {
		partners = sources
	}
	for _, partner := range partners {
		if partner != trace.NullPeer {
			n++
		}
	}
	return n
}

// firstCall is the call of the member that entered first. It decides the algorithm for all.
func (in *Inspection) firstCall() *trace.Action {
	first, earliest := in.model, replay.Last.Step
	if in.History == nil {
		return first.action
	}
	for _, m := range in.where(in.follows) {
		if step, known := in.History.Step(m.ref); known && in.arrived(m) && step < earliest {
			first, earliest = m, step
		}
	}
	return first.action
}
