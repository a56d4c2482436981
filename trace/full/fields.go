package full

import (
	"bytes"
	"fmt"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// keyLabels are what people call each key.
var keyLabels = [keyCount]string{
	keyComm: "communicator", keyReq: "request", keyType: "type", keySendType: "send type",
	keyRecvType: "receive type", keySendTypes: "send types", keyRecvTypes: "receive types", keySendTag: "send tag",
	keyRecvTag: "receive tag", keyOp: "operation", keyDispls: "displacements", keySendDispls: "send displacements",
	keyRecvDispls: "receive displacements", keySources: "sources", keyDests: "destinations", keyColor: "colour",
	keyKey: "key", keyMsg: "message", keyWin: "window", keyThread: "thread", keyRaw: "peer as passed",
	keySendRaw: "destination as passed", keyRecvRaw: "source as passed", keySignal: "signal",
	keyStatus: "exit status", keyInPlace: "in place", keyStopped: "stopped from outside", keyFirst: "died first",
	keySize: "size of the window", keyDispUnit: "displacement unit", keyBase: "base address", keyDynamic: "dynamic",
	keyTargetDisp: "target displacement", keyTargetCount: "target count", keyTargetType: "target type",
	keyTarget: "target", keyLock: "type of lock", keyGroup: "group", keyAssert: "asserts",
	resultFrom: "came from", resultTag: "came with tag", resultBytes: "bytes that came", resultReq: "completed",
	resultDone: "succeeded", resultPolls: "failed polls", resultNew: "new communicator", resultError: "error",
	resultSeconds: "seconds in the run", resultCancelled: "cancelled", resultStuck: "never returned",
}

// plainFields names the fields that are in no layout.
var plainFields = map[trace.Kind][]string{
	trace.Abort: {"code"}, trace.Unsupported: {"function"}, trace.Unfreed: {"object", "count"},
}

// Fields splits the action's line again, and puts into words what the action took from each part.
func (f *format) Fields(t *trace.Trace, ref trace.Ref) (fields []trace.Field) {
	rank, text, _ := source.SplitRank([]byte(f.Text(t, ref)))
	if rank != ref.Rank || t.Kind(ref) == trace.Skipped {
		return nil
	}
	p := &parser{}
	p.split(text)
	p.verb = verbNamed(p.words[0])
	p.sortWords()
	d := describer{t, t.Action(ref)}
	words := p.fields
	for _, r := range p.verb.layout.Roles {
		width := min(d.width(r, p), len(words))
		if r != syntax.RoleDash && (width > 0 || !d.action.Kind.IsCompletion()) && !p.replaces(r) {
			fields = append(fields, d.field(r, shown(bytes.Join(words[:width], []byte(" ")))))
		}
		words = words[width:]
	}
	names := plainFields[d.action.Kind]
	for i, word := range words[:min(len(words), len(names))] {
		fields = append(fields, trace.Field{Name: names[i], Text: shown(word), Value: shown(word)})
	}
	for k := range p.given.all() {
		fields = append(fields, d.keyField(k, shown(p.values[k])))
	}
	return append(fields, d.inherited()...)
}

// replaces reports whether a key takes the place of a field.
func (p *parser) replaces(r syntax.Role) bool {
	keys := roleKeys[r] & (1<<keyType | 1<<keySendType | 1<<keyRecvType)
	keys |= when(r == syntax.RoleSendType, 1<<keySendTypes) | when(r == syntax.RoleRecvType, 1<<keyRecvTypes)
	return p.given&keys != 0
}

func shown(text []byte) string { return wording.Printable(wording.Shorten(text, 400)) }

// A describer puts the fields of one action into words.
type describer struct {
	trace  *trace.Trace
	action trace.Action
}

// width is the number of words that a role takes in a valid line.
func (d *describer) width(r syntax.Role, p *parser) int {
	counts := d.side(r).Counts
	switch {
	case !r.IsList():
		return 1
	case counts == nil && !d.action.Kind.IsNeighborhood(): // the communicator was rejected
		return p.verb.layout.Members(len(p.fields))
	}
	return len(counts)
}

func (d *describer) side(r syntax.Role) *trace.Side {
	switch r {
	case syntax.RoleDst, syntax.RoleSendCount, syntax.RoleSendCounts, syntax.RoleSendType:
		return &d.action.Send
	case syntax.RoleSrc, syntax.RoleRecvCount, syntax.RoleRecvCounts, syntax.RoleRecvType:
		return &d.action.Recv
	}
	return d.action.MainSide()
}

func (d *describer) field(r syntax.Role, text string) trace.Field {
	a, side := &d.action, d.side(r)
	f := trace.Field{Name: r.Name(), Text: text, Value: text}
	if text == "" {
		f.Note = "left out of the line"
	}
	switch r {
	case syntax.RoleDst, syntax.RoleSrc, syntax.RoleTarget:
		f.Value = d.peer(side.Peer)
	case syntax.RoleRoot:
		f.Value = d.peer(a.Root)
		if members := d.trace.Comm(a.Comm).Members(); a.Root >= 0 && int(a.Root) < len(members) {
			f.Value = d.peer(members[a.Root])
		}
	case syntax.RoleTag:
		if side.Tag == trace.AnyTag {
			f.Value = trace.TagName(side.Tag)
		}
	case syntax.RoleCount, syntax.RoleRoom, syntax.RoleSendCount, syntax.RoleRecvCount,
		syntax.RoleSendCounts, syntax.RoleRecvCounts:
		f.Value = d.size(side)
	case syntax.RoleType, syntax.RoleSendType, syntax.RoleRecvType:
		f.Value = d.datatype(side)
	case syntax.RoleBytes:
		f.Value = unit.ExactBytes(side.Bytes())
	case syntax.RoleFlops:
		f.Value = unit.Flops(a.Amount)
	case syntax.RoleSeconds:
		f.Value = unit.Seconds(a.Amount).Short()
	case syntax.RoleSendTotal, syntax.RoleRecvTotal:
		f.Note = "the size of the whole buffer; the counts decide what is sent"
	case syntax.RoleUnused:
		f.Value = "ignored"
	}
	return f
}

func (d *describer) peer(world trace.Rank) string {
	comm := d.trace.Comm(d.action.Comm)
	place, member := comm.RankOf(world)
	switch {
	case world == trace.AnySource:
		return "any source"
	case world == trace.NullPeer:
		return "none (MPI_PROC_NULL)"
	case !member || d.action.Comm == trace.World:
		return fmt.Sprint("rank ", world)
	}
	local, _ := comm.Groups(place)
	first, _ := comm.RankOf(local[0])
	return fmt.Sprintf("rank %d, which is %d in %s", world, place-first, comm.Name())
}

const onlyAtRoot = "ignored: MPI reads this only at the root"

func (d *describer) size(s *trace.Side) string {
	switch {
	case s == d.action.IgnoredSide():
		return onlyAtRoot
	case s.Count < 0 && s == &d.action.Recv && !d.action.Kind.IsCollective():
		return "any size"
	case s.Counts != nil:
		return s.Size() + " in all"
	}
	return s.Size()
}

func (d *describer) datatype(s *trace.Side) string {
	switch {
	case s == d.action.IgnoredSide():
		return onlyAtRoot
	case s.Type == datatype.Derived || d.rejects("comm"):
		return "none: MPI rejects the call"
	case s.Declared != nil:
		return fmt.Sprintf("%s, %s", shown([]byte(s.Declared.String())), unit.ExactBytes(s.Unit))
	}
	return fmt.Sprintf("%s, %s", s.Type, unit.ExactBytes(s.Unit))
}

func (d *describer) rejects(key string) bool {
	for _, bad := range d.action.Details().Bad {
		if bad.Key == key {
			return true
		}
	}
	return false
}

func (d *describer) keyField(k key, text string) trace.Field {
	a := &d.action
	f := trace.Field{Name: keyLabels[k], Text: text, Value: text}
	switch {
	case k < resultFrom && d.rejects(k.String()):
		f.Note = "MPI rejects this"
	case bareKeys.has(k), k == resultCancelled && text == "":
		f.Text, f.Value = k.String(), "yes"
	case k == keyComm && a.Kind != trace.CommCreateGroup && a.Kind != trace.IntercommCreate:
		f.Value = d.comm(a.Comm)
	case k == resultNew && a.Details().New != trace.World:
		f.Value = d.comm(a.Details().New)
	case k == keyType:
		f.Value = d.datatype(a.MainSide())
	case k == keySendType:
		f.Value = d.datatype(&a.Send)
	case k == keyRecvType:
		f.Value = d.datatype(&a.Recv)
	case k == keyReq && a.Kind == trace.Start:
		f.Value = d.trace.RequestName(a.Details().Requests[0])
	}
	return f
}

func (d *describer) comm(id trace.CommID) string {
	comm := d.trace.Comm(id)
	return fmt.Sprintf("%s, of size %d", comm.Name(), comm.Size())
}

// inherited are the fields that a start has from the line that made its request, or a receive from its probe.
func (d *describer) inherited() (fields []trace.Field) {
	a := &d.action
	roles, note := []syntax.Role{syntax.RoleSrc, syntax.RoleTag}, "as in the probe"
	switch {
	case a.Kind == trace.Start && !d.rejects("req"):
		roles, note = append(roles, syntax.RoleCount, syntax.RoleType), "as in the line that made the request"
		if a.Details().Mode.IsPointToPoint() {
			roles[0] = syntax.RoleDst
		}
	case a.Kind.IsProbe() || a.Details().Message == trace.NullRequest:
		return nil
	}
	for _, r := range roles {
		f := d.field(r, fmt.Sprint(a.MainSide().Tag))
		f.Text, f.Note = "", note
		fields = append(fields, f)
	}
	return append(fields, trace.Field{Name: keyLabels[keyComm], Value: d.comm(a.Comm), Note: note})
}
