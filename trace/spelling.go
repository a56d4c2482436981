package trace

import "strings"

// A Spelling is the name of an action. A few kinds have further names for special forms, such as mrecv.
type Spelling struct {
	Name string
	Kind Kind
	// isForm is nil for the kind's own name.
	isForm func(*Trace, *Action) bool
}

// SpecialSpellings lists the names that are not those of a kind.
var SpecialSpellings = []Spelling{
	{"mrecv", Recv, takesProbed}, {"imrecv", Irecv, takesProbed},
	{"ssend_init", SendInit, func(_ *Trace, a *Action) bool { return a.Details().Mode == Issend }},
	{"bsend_init", SendInit, func(_ *Trace, a *Action) bool { return a.Details().Mode == Ibsend }},
	{"reducescatter_block", ReduceScatter, hasOneCount}, {"ireducescatter_block", IreduceScatter, hasOneCount},
	{"alltoallw", Alltoallv, hasPeerTypes}, {"ialltoallw", Ialltoallv, hasPeerTypes},
	{"neighbor_alltoallw", NeighborAlltoallv, hasPeerTypes}, {"ineighbor_alltoallw", IneighborAlltoallv, hasPeerTypes},
}

func takesProbed(_ *Trace, a *Action) bool { return a.Details().Message != NullRequest }

func hasOneCount(t *Trace, a *Action) bool { return t.Full() && a.Recv.Counts == nil }

func hasPeerTypes(_ *Trace, a *Action) bool {
	return a.Details().SendTypes != nil || a.Details().RecvTypes != nil
}

// IsAlltoallw reports whether a full trace has a form of MPI_Alltoallw at ref. It decodes no action of another kind.
func (t *Trace) IsAlltoallw(ref Ref) bool {
	switch t.Kind(ref) {
	case Alltoallv, Ialltoallv, NeighborAlltoallv, IneighborAlltoallv:
		return t.Full() && hasPeerTypes(t, new(t.Action(ref)))
	}
	return false
}

// ParseSpelling finds the action with this name, in any letter case.
func ParseSpelling(name string) (Spelling, bool) {
	for _, s := range SpecialSpellings {
		if strings.EqualFold(s.Name, name) {
			return s, true
		}
	}
	kind, ok := ParseKind(name)
	return Spelling{Name: kind.String(), Kind: kind}, ok
}

// Covers reports whether the name stands for the action at ref. That of a kind covers its special forms.
func (s Spelling) Covers(t *Trace, ref Ref) bool {
	switch kind := t.Kind(ref); {
	case kind == UntracedSplit || kind == UntracedDup:
		return kind.String() == s.Name
	case kind != s.Kind || s.isForm == nil:
		return kind == s.Kind
	}
	a := t.Action(ref)
	return s.isForm(t, &a)
}

// Spell is the name of an action, or that of its special form.
func (t *Trace) Spell(a *Action) string {
	for _, s := range SpecialSpellings {
		if s.Kind == a.Kind && s.isForm(t, a) {
			return s.Name
		}
	}
	if a.Kind == Start && t.Full() {
		return "start"
	}
	return a.Kind.String()
}
