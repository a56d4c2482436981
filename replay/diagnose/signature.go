package diagnose

import (
	"fmt"
	"iter"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

// signature is the data that one rank of a collective sends to another, or expects from it.
type signature struct {
	bytes datatype.Bytes
	id    datatype.ID
	sized bool
}

func signatureFor(s *trace.Side, member int) signature {
	return signature{s.BytesFor(member), s.Type, s.Sized()}
}

// agrees is stricter than a receive, as a collective leaves no room to spare.
func (s signature) agrees(t signature) bool {
	return !s.sized || !t.sized || s.bytes == t.bytes && (s.bytes == 0 || datatype.Compatible(s.id, t.id))
}

func (s signature) String() string { return amount(s.bytes, s.id) }

// shape is the part of a collective call that all members of its communicator share.
type shape struct {
	kind trace.Kind
	root trace.Rank
	// block is what each rank contributes, where that is the same for all.
	block signature
	// listed is the length of its count lists.
	listed int
}

func shapeOf(a *trace.Action) shape {
	s := shape{kind: a.Kind, listed: max(len(a.Send.Counts), len(a.Recv.Counts))}
	if a.Kind.IsRooted() {
		s.root = a.Root
	}
	switch kind := a.Kind.Blocking(); {
	case kind == trace.Gatherv || kind == trace.Scatterv:
		s.listed = 0 // old recordings have no list off the root
	case kind == trace.Barrier || s.listed > 0:
	case kind == trace.Scatter || kind == trace.Gather && a.Send.Count == 0:
		s.block = signatureFor(&a.Recv, 0)
	default:
		s.block = signatureFor(&a.Send, 0)
	}
	return s
}

// transfer is the data from one member to another, as each of the two states it.
type transfer struct {
	from, to       int
	sent, expected signature
}

func (m *meeting) transfer(from, to int) transfer {
	return transfer{from, to, signatureFor(&m.calls[from].Send, to), signatureFor(&m.calls[to].Recv, from)}
}

// transfers yields enough of the present collective's transfers to show any disagreement.
// It leaves out what MPI ignores.
func (m *meeting) transfers() iter.Seq[transfer] {
	first := &m.calls[m.present[0]]
	return func(yield func(transfer) bool) {
		switch kind := first.Kind.Blocking(); kind {
		case trace.Barrier:
		case trace.Bcast, trace.Scatter, trace.Scatterv, trace.Gather, trace.Gatherv:
			collects := kind == trace.Gather || kind == trace.Gatherv
			for _, i := range m.present {
				from, to := int(first.Root), i
				if collects {
					from, to = to, from
				}
				// In place, the root's own count is arbitrary in a gather, and right or 0 in a scatter.
				ignored := from == to && (collects || m.calls[i].Recv.Count == 0)
				if !ignored && m.has(int(first.Root)) && !yield(m.transfer(from, to)) {
					return
				}
			}
		case trace.Allgather, trace.Allgatherv, trace.Alltoall, trace.Alltoallv:
			m.allPairs(yield)
		default:
			m.againstUsual(yield)
		}
	}
}

func (m *meeting) allPairs(yield func(transfer) bool) {
	members := m.present
	first := &m.calls[members[0]]
	differs := func(i int) bool {
		return !sameSide(&m.calls[i].Send, &first.Send) || !sameSide(&m.calls[i].Recv, &first.Recv)
	}
	receivers := members
	if first.Send.Counts == nil && !slices.ContainsFunc(members, differs) {
		receivers = members[:1]
	}
	for _, to := range receivers {
		for _, from := range members {
			if t := m.transfer(from, to); !t.sent.agrees(t.expected) && !yield(t) {
				return
			}
		}
	}
}

func sameSide(a, b *trace.Side) bool {
	return a.Count == b.Count && a.Unit == b.Unit && a.Type == b.Type && slices.Equal(a.Counts, b.Counts)
}

// againstUsual compares the members of a reduction, which must all give the same data.
func (m *meeting) againstUsual(yield func(transfer) bool) {
	usual, _ := vote(len(m.members), func(i int) (signature, bool) {
		s := &m.calls[i].Recv
		key := signature{s.Bytes(), s.Type, true}
		for _, count := range s.Counts {
			key.bytes = key.bytes*31 + datatype.Bytes(count)
		}
		return key, m.has(i) && s.Sized()
	}, nil)
	if usual < 0 {
		return
	}
	for _, i := range m.present {
		theirs, own := &m.calls[usual].Recv, &m.calls[i].Recv
		for block := range max(1, len(theirs.Counts), len(own.Counts)) {
			if !yield(transfer{usual, i, signatureFor(theirs, block), signatureFor(own, block)}) {
				return
			}
		}
	}
}

// compareSignatures blames the member that takes part in most disagreements. Between two that
// are level it blames the one that is not the root, and otherwise the receiver.
func (m *meeting) compareSignatures() *disagreement {
	var tally []int
	var first transfer
	for t := range m.transfers() {
		if !t.sent.agrees(t.expected) {
			if tally == nil {
				tally, first = make([]int, len(m.members)), t
			}
			tally[t.from]++
			tally[t.to]++
		}
	}
	if tally == nil {
		return nil
	}
	a := &m.calls[first.to]
	kind := a.Kind.Blocking()
	odd := first.to
	if kind == trace.Gather || kind == trace.Gatherv {
		odd = first.from
	}
	reduces := kind == trace.ReduceScatter || trace.Reduce <= kind && kind <= trace.Exscan
	if most := slices.Max(tally); tally[odd] < most && !reduces {
		odd = slices.Index(tally, most)
	}
	t := first
	for t = range m.transfers() {
		if !t.sent.agrees(t.expected) && (t.from == odd || t.to == odd) {
			break
		}
	}

	d := &disagreement{odd: []int{odd}, usual: t.from + t.to - odd, hint: signatureHint(t)}
	from, to := m.members[t.from], m.members[t.to]
	switch {
	case reduces:
		d.message = fmt.Sprintf("rank %d gives %v to %s where rank %d gives %v", to, t.expected, an(a.Kind), from, t.sent)
	case odd == t.from:
		d.message = fmt.Sprintf("in %s, rank %d sends %v to rank %d, which expects %v", an(a.Kind), from, t.sent, to, t.expected)
	default:
		d.message = fmt.Sprintf("in %s, rank %d expects %v from rank %d, which sends %v", an(a.Kind), to, t.expected, from, t.sent)
	}
	return d
}

func signatureHint(t transfer) string {
	typed, untyped := t.sent, t.expected
	if typed.id == datatype.Byte {
		typed, untyped = untyped, typed
	}
	switch {
	case untyped.id == datatype.Byte && typed.id != datatype.Byte && typed.bytes == untyped.bytes*typed.id.Size():
		return "The counts agree, but a type that a line leaves out means bytes. Write both the send type and the receive type."
	case !datatype.Compatible(t.sent.id, t.expected.id):
		return "Pass the same datatype on both ranks."
	}
	return "In a collective the amounts must agree exactly, pair by pair. Compute the counts in the same way on all ranks, or exchange them first."
}
