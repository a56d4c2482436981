package trace

import (
	"iter"
	"sync"

	"rankstep/datatype"
)

// A Builder makes a trace. Lines are first packed into words, on any number of goroutines, and then added in the
// order of their files, on one. Once packing has ended, the trace so far can be read and its actions changed.
type Builder struct {
	*Trace
	packer packer

	sourcesMu     sync.Mutex
	sourceNumbers map[SourcePosition]uint32 // from 1; the unknown position is 0
}

// NewBuilder starts a trace whose lines are in these files. Indexes has the paths of the files that list them.
func NewBuilder(name string, files []File, indexes []string, units Units) *Builder {
	t := &Trace{name: name, files: files, indexes: indexes, codec: &codec{units: units}, types: &datatype.Table{}}
	t.comms.list = []*Comm{nil} // the world, whose size is known only at the end
	return &Builder{
		Trace:         t,
		packer:        packer{codec: t.codec, pooled: map[uint64]Index{}},
		sourceNumbers: map[SourcePosition]uint32{},
	}
}

// Pack turns an action into a word, which any rank may add. It keeps no reference to the action.
func (b *Builder) Pack(a *Action) Word { return b.packer.pack(a) }

// ShiftTags adds to the positive tags of the sides of a packed action. It must not run beside Pack.
func (b *Builder) ShiftTags(w Word, by Tag) Word {
	var a Action
	b.codec.unpack(w, 0, &a)
	if a.Send.Tag <= 0 && a.Recv.Tag <= 0 {
		return w
	}
	a.Send.Tag, a.Recv.Tag = shifted(a.Send.Tag, by), shifted(a.Recv.Tag, by)
	return b.Pack(&a)
}

// PackSource makes the word that gives the next action of a rank its source position.
func (b *Builder) PackSource(s SourcePosition) Word {
	b.sourcesMu.Lock()
	defer b.sourcesMu.Unlock()
	if b.sourceNumbers[s] == 0 && s.File != "" {
		b.sources = append(b.sources, s)
		b.sourceNumbers[s] = uint32(len(b.sources))
	}
	return newWord(formLocation, 0, uint64(b.sourceNumbers[s]))
}

// Grow makes the world at least this large.
func (b *Builder) Grow(ranks int) {
	b.ranks = grown(b.ranks, ranks)
	if b.Full() {
		b.comms.byRank = grown(b.comms.byRank, ranks)
	}
}

// MakeFull makes the trace a full one. It comes before the first line.
func (b *Builder) MakeFull() { b.origin, b.details = Full, newDetailStore() }

// AddComm declares a communicator, and returns its id.
func (b *Builder) AddComm(c *Comm) CommID {
	b.comms.list = append(b.comms.list, c)
	return CommID(len(b.comms.list) - 1)
}

// SetComm gives the action at ref a communicator, of which its rank must be a member.
func (b *Builder) SetComm(ref Ref, id CommID) { b.comms.byRank[ref.Rank].set(ref.Index, uint32(id)) }

// PackDetails is Pack for details, but for one goroutine at a time.
func (b *Builder) PackDetails(d *Details) DetailsID { return b.details.pack(d) }

// ShiftDetails adds to the tags in the statuses of packed details, to their requests and to their polls.
func (b *Builder) ShiftDetails(id DetailsID, by Shift) DetailsID { return b.details.shift(id, by) }

// UnpackDetails undoes PackDetails. The details must not be changed.
func (b *Builder) UnpackDetails(id DetailsID) *Details { return b.details.unpack(id) }

// DetailBytes is the room that the packed details take.
func (b *Builder) DetailBytes() int { return len(b.details.data) }

// SetDetails gives the action at ref its details, in place of any that it has.
func (b *Builder) SetDetails(ref Ref, id DetailsID) {
	b.ranks[ref.Rank].details.set(ref.Index, uint32(id))
}

// SetRequestNames gives the name of each RequestID.
func (b *Builder) SetRequestNames(names NameList) { b.requestNames = names }

// SetFile says which file, by its place among the trace's, holds the lines of a rank.
func (b *Builder) SetFile(rank Rank, file int) { b.ranks[rank].file = int32(file) + 1 }

// Add appends a line of its file to a rank, and reports whether that gave the rank another action.
func (b *Builder) Add(rank Rank, w Word, line uint32) bool {
	r := &b.ranks[rank]
	if r.cut {
		return false
	}
	if !w.isCompute() && w.form() >= formLocation {
		r.cut, r.nextSource = w == Unreadable, uint32(w.payload())
		return false
	}
	if r.nextSource != 0 {
		r.sources.set(r.entries.Len, r.nextSource)
		r.nextSource = 0
	}
	r.entries.Add(newEntry(w, line))
	b.actions++
	kind := w.Kind()
	b.kinds[kind] = true
	if kind == Finalize {
		r.finalized = true
	}
	return true
}

// CutOff ends a rank's actions early. Its later lines are dropped.
func (b *Builder) CutOff(rank Rank) { b.ranks[rank].cut = true }

// Listed yields the distinct actions packed so far that have a count for each rank.
func (b *Builder) Listed() iter.Seq[*Action] {
	return func(yield func(*Action) bool) {
		for i := range b.codec.pool.Len {
			a := b.codec.pool.At(i)
			if a.Kind.ListsCounts() && !yield(a) {
				return
			}
		}
	}
}

// Replace changes the action at ref.
func (b *Builder) Replace(ref Ref, a *Action) {
	e := b.entry(ref)
	*e = newEntry(b.Pack(a), e.line)
}

// Flag adds to the flags of the action at ref. A compute has none.
func (b *Builder) Flag(ref Ref, flags Flags) {
	if e := b.entry(ref); !e.word().isCompute() {
		*e = newEntry(e.word().With(flags), e.line)
	}
}

// Assume records that the action at ref was read by an assumption. A finished full trace lists none.
func (b *Builder) Assume(kind AssumptionKind, ref Ref) {
	b.marks[kind].add(ref)
	if !b.Full() {
		b.Flag(ref, Assumed)
	}
}

// SetOrigin says what wrote the trace.
func (b *Builder) SetOrigin(o Origin) { b.origin = o }

// SetUntagged says that the format has no tags, so that all messages have tag 0.
func (b *Builder) SetUntagged() { b.untagged = true }

// SetProblem records the first line that could not be read.
func (b *Builder) SetProblem(e *LineError) { b.problem = e }

// Finish returns the trace. The builder must not be used again.
func (b *Builder) Finish(format Format) *Trace {
	b.format = format
	if b.Full() {
		clear(b.marks[:])
		b.details.seal()
	}
	b.listAssumptions()
	b.setComms(b.comms.list[1:], b.comms.byRank)
	return b.Trace
}
