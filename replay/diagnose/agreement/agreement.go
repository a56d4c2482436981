// Package agreement compares the calls that the members of one collective make, by MPI's rules,
// and says who is to blame where they differ. The checker and the debugger both take its answer.
package agreement

import (
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// Collective is the calls of one collective. A member is named by its rank in the communicator.
type Collective struct {
	Trace *trace.Trace
	ID    trace.CollectiveID
	// Calls has the call of each member that is present.
	Calls []trace.Action
	// Present lists the members that make a call, in rising order. There is at least one.
	Present []int
}

// Read decodes the calls of a collective.
func Read(tr *trace.Trace, id trace.CollectiveID) Collective {
	c := Collective{Trace: tr}
	c.Load(id)
	return c
}

// Load replaces the calls by those of another collective, in the same memory.
func (c *Collective) Load(id trace.CollectiveID) {
	members := c.Trace.Comm(id.Comm).Members()
	c.ID, c.Calls, c.Present = id, slices.Grow(c.Calls[:0], len(members))[:len(members)], c.Present[:0]
	for member, rank := range members {
		if call, made := c.Trace.Call(id, rank); made {
			c.Trace.Decode(call, &c.Calls[member])
			c.Present = append(c.Present, member)
		}
	}
}

// Respect is what calls differ in.
type Respect uint8

// The respects, in the order in which they are compared.
const (
	InKind      Respect = iota // a member that finalizes without a call counts as calling finalize
	InValidity                 // an argument is invalid, whatever the others pass
	InRoot                     // the root of a rooted collective
	InOp                       // the operation of a reduction
	InPlacement                // whether the call passes MPI_IN_PLACE
	InNeighbors                // one member lists a neighbour that does not list it
	InSignature                // the amount or the type of the data
)

// A Difference is one respect in which some members are to blame.
type Difference struct {
	Respect Respect
	// Odd lists the members to blame, the likeliest first.
	Odd []int
	// Usual is a member that the first odd one disagrees with. It is -1 for InValidity.
	Usual int
	// Transfers is set for InNeighbors and InSignature. It has, for each odd member, a transfer that shows the fault.
	Transfers []Transfer
}

// Compare lists the differences between the calls. The first is the one to report: each later one
// is among the members that were not yet blamed. Alike lists the members whose calls are valid and
// have the usual kind and root.
func (c Collective) Compare() (differences []Difference, alike []int) {
	for _, compare := range [...]func(Collective) Difference{
		Collective.compareKinds, Collective.checkArguments, Collective.compareRoots,
		Collective.compareOps, Collective.compareInPlace, Collective.compareNeighbors, Collective.compareSignatures,
	} {
		if len(c.Present) == 0 {
			break
		}
		d := compare(c)
		if len(d.Odd) == 0 {
			continue
		}
		differences = append(differences, d)
		if d.Respect <= InRoot {
			c.Present = slices.DeleteFunc(slices.Clone(c.Present), func(i int) bool { return contains(d.Odd, i) })
		}
	}
	return differences, c.Present
}

// contains searches a list that is in rising order.
func contains(members []int, member int) bool {
	_, found := slices.BinarySearch(members, member)
	return found
}

func (c Collective) first() *trace.Action { return &c.Calls[c.Present[0]] }

// compareKinds settles a tie for the member that makes more collective calls, since a call is more
// often skipped than added.
func (c Collective) compareKinds() Difference {
	ranks := c.Trace.Comm(c.ID.Comm).Members()
	calls := func(member int) int { return len(c.Trace.Calls(c.ID.Sequence, ranks[member])) }
	usual, odd := vote(len(ranks), func(member int) (trace.Kind, bool) {
		if len(c.Present) == len(ranks) || contains(c.Present, member) {
			return c.Calls[member].Kind, true
		}
		// A trace that ends without finalize says nothing of the calls that would have followed.
		return trace.Finalize, c.Trace.Finalizes(ranks[member])
	}, func(member, over int) bool {
		if c.Trace.Full() && calls(member) == calls(over) {
			return c.Calls[over].Kind == trace.Barrier // which is where ranks that skip a call tend to end up
		}
		return calls(member) > calls(over)
	})
	return Difference{Respect: InKind, Odd: odd, Usual: usual}
}

func (c Collective) checkArguments() Difference {
	d := Difference{Respect: InValidity, Usual: -1}
	for _, member := range c.Present {
		if replay.CheckArguments(c.Trace, &c.Calls[member]) != nil {
			d.Odd = append(d.Odd, member)
		}
	}
	return d
}

func (c Collective) compareRoots() Difference {
	if !c.first().Kind.IsRooted() {
		return Difference{}
	}
	if c.comm().IsInter() {
		return c.compareInterRoots()
	}
	return differenceIn(c, InRoot, func(a *trace.Action) (trace.Rank, bool) { return a.Root, true })
}

func (c Collective) compareSignatures() Difference {
	d := Difference{Respect: InSignature}
	for _, culprit := range c.culprits() {
		d.Odd, d.Transfers = append(d.Odd, culprit.member), append(d.Transfers, culprit.Transfer)
	}
	if d.Odd != nil {
		d.Usual = d.Transfers[0].From + d.Transfers[0].To - d.Odd[0]
	}
	return d
}
