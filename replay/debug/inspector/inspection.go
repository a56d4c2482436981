package inspector

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
)

// Moment is the position from which a collective is seen.
type Moment struct {
	view.Context
	// History gives the arrival of the members that have left. Without it, that stays blank.
	History *history.History
	// Doing says what a rank is doing.
	Doing func(trace.Rank) string
}

// Inspection is a collective at one moment. It is good until the engine moves.
type Inspection struct {
	*Comparison
	Moment
	attendance []view.Attendance // by place
	rows       []row
	rowOf      []int // by place
	progressOf map[*member][2]int
}

// row is members that are alike.
type row struct {
	first *member
	ranks []trace.Rank
}

// likeness is what the members of a row share.
type likeness struct {
	attendance view.Attendance
	odd        string
	kind       trace.Kind
	root       trace.Rank
	counts     [2]int64
	types      [2]datatype.ID
	// piece is what a member of a reducescatter receives, which its counts do not tell apart.
	piece int64
	// doing is the kind of action that a missing member is in.
	doing trace.Kind
}

// Inspect takes time in proportion to the number of members.
func Inspect(c *Comparison, at Moment) *Inspection {
	in := &Inspection{Comparison: c, Moment: at, attendance: make([]view.Attendance, len(c.members)), rowOf: make([]int, len(c.members))}
	in.progressOf = map[*member][2]int{}
	rows := map[likeness]int{}
	for place := range c.members {
		m := &c.members[place]
		state := at.Engine.Rank(m.ref.Rank)
		in.attendance[place] = attendance(m, state)
		key := likeness{attendance: in.attendance[place], odd: m.odd, kind: m.action.Kind, root: m.action.Root}
		for i, side := range m.sides() {
			if key.counts[i] = -1; side != nil {
				key.counts[i], key.types[i] = side.Count, side.Type
			}
		}
		if m.action.Kind.Blocking() == trace.ReduceScatter && m.valid {
			key.piece = m.action.Recv.CountFor(m.place)
		}
		if !in.arrived(place) && state.Action.Index >= 0 {
			key.doing = c.trace.Kind(state.Action)
		}
		i, seen := rows[key]
		if !seen {
			i, rows[key], in.rows = len(in.rows), len(in.rows), append(in.rows, row{first: m})
		}
		in.rows[i].ranks = append(in.rows[i].ranks, m.ref.Rank)
	}
	// The odd ones lead, so that they are in sight among any number of rows.
	slices.SortStableFunc(in.rows, func(a, b row) int { return min(len(b.first.odd), 1) - min(len(a.first.odd), 1) })
	for i, row := range in.rows {
		for _, r := range row.ranks {
			in.rowOf[c.series.place(r)] = i
		}
	}
	return in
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

func (in *Inspection) arrived(place int) bool {
	return in.attendance[place] == view.Inside || in.attendance[place] == view.Left
}

// arrival is when a member entered, if it has and that is known.
func (in *Inspection) arrival(place int) (unit.Seconds, bool) {
	ref := in.members[place].ref
	switch {
	case in.attendance[place] == view.Inside:
		return in.Engine.Rank(ref.Rank).Clock, true
	case in.attendance[place] == view.Left && in.History != nil:
		return in.History.Start(ref)
	}
	return 0, false
}

// arrivals is the first and the last arrival among some ranks, and the rank that came last.
func (in *Inspection) arrivals(ranks []trace.Rank) (first, last unit.Seconds, latest trace.Rank, known bool) {
	for i, r := range ranks {
		at, ok := in.arrival(in.series.place(r))
		if !ok {
			return 0, 0, 0, false
		}
		if i == 0 || at < first {
			first = at
		}
		if at >= last {
			last, latest = at, r
		}
	}
	return first, last, latest, true
}

// Overview sums up the collective, which is one of total.
func (in *Inspection) Overview(total int) *view.Collective {
	v := &view.Collective{
		Number: in.Number(), Total: total, Title: title(in.trace, in.model.ref), Group: group(in.trace, in.Instance),
		Size: len(in.members), Problem: in.problem(), HasMatrix: in.HasMatrix(),
	}
	if in.model.valid {
		algorithms := in.Engine.Config().Settings.Algorithms
		v.Algorithm = algorithms.Algorithm(in.call(in.model, in.opener()))
	}
	var missing []trace.Rank
	for place, attendance := range in.attendance {
		if !in.arrived(place) {
			missing = append(missing, in.members[place].ref.Rank)
		} else if attendance == view.Left {
			v.Left++
		}
	}
	v.Arrived = v.Size - len(missing)
	first, last, latest, timed := in.arrivals(in.Instance.Members())
	switch {
	case v.Arrived == 0:
		v.Summary = "No rank has arrived yet."
	case len(missing) > 0:
		v.Summary = fmt.Sprintf("%d of %d have arrived. Missing: %s.", v.Arrived, v.Size, rankset.Named(missing...))
	case timed && last > first:
		v.Summary = fmt.Sprintf("All %d have arrived and %d left. Rank %d came last, %s after the first.", v.Size, v.Left, latest, (last - first).Short())
	default:
		v.Summary = fmt.Sprintf("All %d have arrived and %d left.", v.Size, v.Left)
	}
	return v
}

// title names a collective by one of its calls. Counts that go by rank are left out.
func title(tr *trace.Trace, call trace.Ref) string {
	switch a := tr.Action(call); a.Kind.Blocking() {
	case trace.Gatherv:
		return fmt.Sprintf("%v to %d", a.Kind, a.Root)
	case trace.Scatterv:
		return fmt.Sprintf("%v from %d", a.Kind, a.Root)
	case trace.Allgatherv, trace.Alltoallv:
		return a.Kind.String()
	default:
		return a.Summary(call.Rank)
	}
}

func group(tr *trace.Trace, c Instance) string {
	if len(c.Members()) == tr.Ranks() {
		return ""
	}
	return rankset.Label(c.Members())
}

// Rows is a window on the members, with those that are alike folded into one row.
func (in *Inspection) Rows(selected trace.Rank, first, n int) view.Window[view.MemberRow] {
	at := -1
	if place, ok := in.Place(selected); ok {
		at = in.rowOf[place]
	}
	return view.Cut(len(in.rows), at, first, n, func(i int) view.MemberRow { return in.memberRow(in.rows[i]) })
}

func (in *Inspection) memberRow(r row) view.MemberRow {
	m := r.first
	v := view.MemberRow{Ref: m.ref, Label: rankset.Label(r.ranks), Count: len(r.ranks), Attendance: in.attendance[m.place], Odd: m.odd}
	if !in.arrived(m.place) {
		if v.Where = in.Doing(m.ref.Rank); len(r.ranks) > 1 {
			v.Where = fmt.Sprintf("rank %d: %s", m.ref.Rank, v.Where)
		}
	} else if first, last, _, known := in.arrivals(r.ranks); known {
		if v.Arrival = first.String(); last.String() != v.Arrival {
			v.Arrival += "…" + last.String()
		}
	}
	if !m.present() {
		v.Ref.Index = in.trace.Len(m.ref.Rank) - 1
		return v
	}
	v.Call = m.action.Kind.String()
	v.Places = in.Places.OfAll(r.ranks, func(r trace.Rank) trace.Ref { return in.members[in.series.place(r)].ref })
	if m.action.Kind.IsRooted() {
		v.Root = fmt.Sprint(m.action.Root)
	}
	sides := m.sides()
	if side := sides[replay.Sender]; side != nil {
		v.Send, v.Sent = in.amount(m, side, trace.Scatter, trace.Alltoall, trace.ReduceScatter)
	}
	if side := sides[replay.Receiver]; side != nil {
		v.Receive, v.Received = in.amount(m, side, trace.Gather, trace.Allgather, trace.Alltoall)
		if m.action.Kind.Blocking() == trace.ReduceScatter && m.valid {
			own := trace.Side{Count: side.CountFor(m.place), Unit: side.Unit, Type: side.Type}
			v.Receive, v.Received = own.Items(), own.Bytes()
		}
	}
	return v
}

// amount is what a side counts, and its size in all. In some kinds the count holds for each member.
func (in *Inspection) amount(m *member, side *trace.Side, perMember ...trace.Kind) (string, datatype.Bytes) {
	switch {
	case side.Counts != nil:
		return side.Items() + " in all", side.Bytes()
	case slices.Contains(perMember, m.action.Kind.Blocking()):
		return side.Items() + " each", side.Bytes() * datatype.Bytes(len(in.members))
	}
	return side.Items(), side.Bytes()
}

// opener is the call of the member that entered first, from which all take their algorithm.
func (in *Inspection) opener() *trace.Action {
	opener, earliest := in.model, replay.Last.Step
	for place := range in.members {
		m := &in.members[place]
		if in.History == nil || !in.arrived(place) || !in.follows(m) {
			continue
		}
		if step, known := in.History.Step(m.ref); known && step < earliest {
			opener, earliest = m, step
		}
	}
	return opener.action
}
