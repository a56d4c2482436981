// Package agreement compares the arguments that the members of one collective pass, by MPI's
// rules, and says who is out of line. The checker and the debugger's inspector both ask it.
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
}

// SignatureFor is what a side holds for one member.
func SignatureFor(s *trace.Side, member int) Signature {
	return Signature{s.BytesFor(member), s.Type, s.Sized()}
}

// Transfer is the data from one member to another, as each of the two states it.
type Transfer struct {
	From, To       int
	Sent, Expected Signature
}

// agrees is stricter than a receive, as a collective leaves no room to spare.
func (t Transfer) agrees() bool {
	s, e := t.Sent, t.Expected
	return !s.Sized || !e.Sized || s.Bytes == e.Bytes && t.TypesAgree()
}

// TypesAgree reports whether the elements sent are of the types expected, whatever their number.
func (t Transfer) TypesAgree() bool {
	return datatype.Compatible(t.Sent.Type, t.Sent.Bytes, t.Expected.Type)
}

// Collective is the calls of one collective, by member.
type Collective struct {
	Calls []trace.Action
	// Present lists, in rising order, the members to compare. There is at least one, and their
	// calls are valid and have one kind and root.
	Present []int
	// Recorded is set if SimGrid's recorder wrote the calls.
	Recorded bool
}

func (c Collective) first() *trace.Action { return &c.Calls[c.Present[0]] }

// Reduces reports whether the members combine their data, and so must all give the same.
func Reduces(k trace.Kind) bool {
	k = k.Blocking()
	return k == trace.ReduceScatter || trace.Reduce <= k && k <= trace.Exscan
}

func collects(k trace.Kind) bool {
	return k.Blocking() == trace.Gather || k.Blocking() == trace.Gatherv
}

// Sent is what a member says that it sends to another.
func (c Collective) Sent(from, to int) Signature { return SignatureFor(&c.Calls[from].Send, to) }

// Expected is what that other says of it.
func (c Collective) Expected(from, to int) Signature {
	if c.Calls[to].Kind.Blocking() == trace.ReduceScatter {
		from = to // its list goes by receiver
	}
	return SignatureFor(&c.Calls[to].Recv, from)
}

// Transfer is that between two members, and whether they agree on it as far as MPI cares.
func (c Collective) Transfer(from, to int) (t Transfer, agreed bool) {
	t = Transfer{from, to, c.Sent(from, to), c.Expected(from, to)}
	return t, t.agrees() || from == to && c.Calls[to].MayGatherInPlace(c.Recorded)
}

// Culprit is a member that is out of line, and a transfer that shows how. For the first culprit,
// that is one of its own.
type Culprit struct {
	Member int
	Transfer
}

// Culprits lists the members whose sizes or types are to blame, the likeliest first.
func (c Collective) Culprits() []Culprit {
	switch kind := c.first().Kind; {
	case kind.Blocking() == trace.Barrier:
		return nil
	case Reduces(kind):
		return c.againstUsual()
	case kind.IsRooted():
		return c.againstRoot()
	}
	return c.amongPairs()
}

func (c Collective) has(member int) bool {
	_, present := slices.BinarySearch(c.Present, member)
	return present
}

// againstUsual blames those that give other data than most.
func (c Collective) againstUsual() (culprits []Culprit) {
	usual, _ := Vote(len(c.Present), func(i int) (Signature, bool) {
		s := &c.Calls[c.Present[i]].Recv
		key := Signature{s.Bytes(), s.Type, true}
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
				culprits = append(culprits, Culprit{i, t})
				break
			}
		}
	}
	return culprits
}

// againstRoot blames those that disagree with the root, unless they outvote it. A root that lists
// counts has stated each of them itself, so there two are enough.
func (c Collective) againstRoot() (culprits []Culprit) {
	root := int(c.first().Root)
	if !c.has(root) {
		return nil
	}
	for _, i := range c.Present {
		from, to := root, i
		if collects(c.first().Kind) {
			from, to = to, from
		}
		if t, agreed := c.Transfer(from, to); !agreed {
			culprits = append(culprits, Culprit{i, t})
		}
	}
	if 2*len(culprits) > len(c.Present) || len(culprits) > 1 && lists(&c.Calls[root]) {
		// A transfer with another member shows two lines that disagree.
		other := slices.IndexFunc(culprits, func(c Culprit) bool { return c.Member != root })
		return []Culprit{{root, culprits[max(other, 0)].Transfer}}
	}
	return culprits
}

func lists(a *trace.Action) bool { return a.Send.Counts != nil || a.Recv.Counts != nil }

// amongPairs blames those that take part in most disagreements. One pair cannot tell which of
// its ends is wrong: then the receiver comes first.
func (c Collective) amongPairs() (culprits []Culprit) {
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
			culprits = append(culprits, Culprit{i, example[modelOf[i]]})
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

// classes lets the first of the members that make one call without lists stand for them all,
// so that the work does not grow with the square of the members unless the text does.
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
