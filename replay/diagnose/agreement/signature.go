package agreement

import (
	"iter"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

// Signature is the data that one rank sends to another, or expects from it.
type Signature struct {
	Bytes datatype.Bytes
	Type  datatype.ID
	Sized bool
	// Declared is the type, if it is one that the trace declares.
	Declared *datatype.Type
}

// Data is the amount with its type.
func (s Signature) Data() datatype.Data {
	return datatype.Data{Bytes: s.Bytes, ID: s.Type, Declared: s.Declared}
}

// SignatureFor is what a side holds for one member.
func SignatureFor(s *trace.Side, member int) Signature {
	return Signature{s.BytesFor(member), s.Type, s.Sized(), s.Declared}
}

// Transfer is the data from one member to another, as each of the two states it.
type Transfer struct {
	From, To       int
	Sent, Expected Signature
}

// agrees demands equal amounts. Unlike a receive, a collective may not expect more than is sent.
func (t Transfer) agrees() bool {
	s, e := t.Sent, t.Expected
	return !s.Sized || !e.Sized || t.amountsAgree() && t.TypesAgree()
}

// amountsAgree goes by true sizes. Between predefined types SimGrid's will do too, as they do for its programs.
func (t Transfer) amountsAgree() bool {
	s, e := t.Sent, t.Expected
	return s.Bytes == e.Bytes && s.Declared == nil && e.Declared == nil || s.Data().TrueSize() == e.Data().TrueSize()
}

// TypesAgree reports whether the elements sent are of the types expected, whatever their number.
func (t Transfer) TypesAgree() bool {
	return datatype.Compare(t.Sent.Data(), t.Expected.Data()) == nil
}

// Reduces reports whether the members combine their data, and so must all give the same.
func Reduces(k trace.Kind) bool {
	k = k.Blocking()
	return k == trace.ReduceScatter || trace.Reduce <= k && k <= trace.Exscan
}

func collects(k trace.Kind) bool {
	return k.Blocking() == trace.Gather || k.Blocking() == trace.Gatherv
}

// Sent is what a member says that it sends to another.
func (c Collective) Sent(from, to int) Signature {
	return c.block(&c.Calls[from].Send, c.Calls[from].Details().SendTypes, c.sendBlock(from, to))
}

// Expected is what a member says that it receives from another.
func (c Collective) Expected(from, to int) Signature {
	return c.block(&c.Calls[to].Recv, c.Calls[to].Details().RecvTypes, c.receiveBlock(from, to))
}

// block is what a side holds for one member, where an MPI_Alltoallw gives each its own type.
// A block that the side lacks is -1, and has no size.
func (c Collective) block(side *trace.Side, types []datatype.ID, member int) Signature {
	if member < 0 {
		return Signature{}
	}
	s := SignatureFor(side, member)
	if len(types) > 0 {
		s.Type, s.Declared = types[member], c.Trace.Types().Declared(types[member])
	}
	return s
}

// Transfer is the data from one member to another, and whether the two agree on it as MPI demands.
func (c Collective) Transfer(from, to int) (t Transfer, agreed bool) {
	t = Transfer{from, to, c.Sent(from, to), c.Expected(from, to)}
	return t, t.agrees() || from == to && !c.Trace.Full() && c.Calls[to].MayGatherInPlace(c.Trace.Recorded())
}

// culprit is a member to blame, and a transfer that shows why. The first culprit is an end of its transfer.
type culprit struct {
	member int
	Transfer
}

// culprits lists the members whose amounts or types are to blame, the likeliest first.
// The present calls must be valid, and have one kind and root.
func (c Collective) culprits() []culprit {
	switch kind := c.first().Kind; {
	case !kind.HasBuffers():
		return nil
	case c.hasPartners():
		return c.amongPartners()
	case Reduces(kind):
		return c.againstUsual()
	case kind.IsRooted():
		return c.againstRoot()
	}
	return c.amongPairs()
}

// againstUsual blames those that give other data than most.
func (c Collective) againstUsual() (culprits []culprit) {
	usual, _ := vote(len(c.Present), func(i int) (Signature, bool) {
		s := &c.Calls[c.Present[i]].Recv
		key := Signature{Bytes: s.Bytes(), Type: s.Type}
		for _, count := range s.Counts {
			key.Bytes = key.Bytes*31 + datatype.Bytes(count)
		}
		return key, s.Sized()
	}, nil)
	if usual < 0 {
		return nil
	}
	usual = c.Present[usual]
	for _, i := range c.Present {
		theirs, own := &c.Calls[usual].Recv, &c.Calls[i].Recv
		for block := range max(1, len(theirs.Counts), len(own.Counts)) {
			if t := (Transfer{usual, i, SignatureFor(theirs, block), SignatureFor(own, block)}); !t.agrees() {
				culprits = append(culprits, culprit{i, t})
				break
			}
		}
	}
	return culprits
}

// againstRoot blames those that disagree with the root, or the root if most do. A root that lists a count
// for each member is blamed as soon as two disagree, since one wrong list explains both.
func (c Collective) againstRoot() (culprits []culprit) {
	root := int(c.first().Root)
	if !contains(c.Present, root) {
		return nil
	}
	for _, i := range c.Present {
		from, to := root, i
		if collects(c.first().Kind) {
			from, to = to, from
		}
		if t, agreed := c.Transfer(from, to); !agreed {
			culprits = append(culprits, culprit{i, t})
		}
	}
	outvoted := 2*len(culprits) > len(c.Present) && !c.shareOwnLine(culprits, root)
	if outvoted || len(culprits) > 1 && lists(&c.Calls[root]) {
		// Prefer a transfer with another member, so that there are two lines to show.
		other := slices.IndexFunc(culprits, func(c culprit) bool { return c.member != root })
		return []culprit{{root, culprits[max(other, 0)].Transfer}}
	}
	return culprits
}

// shareOwnLine reports whether members all call from one line of the program, which is not that of the root.
// However many they are, it is then one line against another.
func (c Collective) shareOwnLine(members []culprit, root int) bool {
	source := func(member int) trace.SourcePosition {
		call, _ := c.Trace.Call(c.ID, c.Trace.Comm(c.ID.Comm).Members()[member])
		return c.Trace.Source(call)
	}
	line := source(members[0].member)
	return line != source(root) && !slices.ContainsFunc(members, func(m culprit) bool { return source(m.member) != line })
}

func lists(a *trace.Action) bool { return a.Send.Counts != nil || a.Recv.Counts != nil }

// amongPairs blames those that take part in most disagreements. One pair cannot tell which of
// its ends is wrong: then the receiver comes first.
func (c Collective) amongPairs() (culprits []culprit) {
	if c.alike() && isEmpty(c.disagreements(c.Present, c.Present[:1])) {
		return nil
	}
	models, modelOf, size := c.classes()
	tally, example := make([]int, len(c.Calls)), map[int]Transfer{}
	firstReceiver := -1
	for t := range c.disagreements(models, models) {
		if firstReceiver < 0 {
			firstReceiver = t.To
		}
		for _, ends := range [...][2]int{{t.From, t.To}, {t.To, t.From}} {
			if tally[ends[0]] == 0 {
				example[ends[0]] = t
			}
			tally[ends[0]] += size[ends[1]]
		}
	}
	most := slices.Max(tally)
	for _, i := range c.Present {
		if most > 0 && tally[modelOf[i]] == most {
			culprits = append(culprits, culprit{i, example[modelOf[i]]})
			if last := len(culprits) - 1; i == firstReceiver {
				culprits[0], culprits[last] = culprits[last], culprits[0]
			}
		}
	}
	return culprits
}

// alike reports whether all members make the same call, and send the same to each.
func (c Collective) alike() bool {
	first := c.first()
	same := func(a, b *trace.Side) bool {
		return a.Count == b.Count && a.Unit == b.Unit && a.Type == b.Type && slices.Equal(a.Counts, b.Counts)
	}
	return first.Send.Counts == nil && !slices.ContainsFunc(c.Present, func(i int) bool {
		return !same(&c.Calls[i].Send, &first.Send) || !same(&c.Calls[i].Recv, &first.Recv)
	})
}

// classes groups the members that make equal calls, so that only the first of each class, its model,
// is compared with the others. Calls with count lists are not grouped: their text is already quadratic.
func (c Collective) classes() (models, modelOf, size []int) {
	modelOf, size = make([]int, len(c.Calls)), make([]int, len(c.Calls))
	listed := slices.ContainsFunc(c.Present, func(i int) bool { return lists(&c.Calls[i]) })
	known := map[Transfer]int{}
	for _, i := range c.Present {
		model := i
		if !listed {
			key := Transfer{Sent: SignatureFor(&c.Calls[i].Send, 0), Expected: SignatureFor(&c.Calls[i].Recv, 0)}
			if first, seen := known[key]; seen {
				model = first
			}
			known[key] = model
		}
		if model == i {
			models = append(models, i)
		}
		modelOf[i] = model
		size[model]++
	}
	return models, modelOf, size
}

func (c Collective) disagreements(senders, receivers []int) iter.Seq[Transfer] {
	return func(yield func(Transfer) bool) {
		for _, to := range receivers {
			for _, from := range senders {
				if t, agreed := c.Transfer(from, to); !agreed && !yield(t) {
					return
				}
			}
		}
	}
}

func isEmpty(transfers iter.Seq[Transfer]) bool {
	for range transfers {
		return false
	}
	return true
}
