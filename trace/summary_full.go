package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/trace/wording"
)

// UsesComm reports whether an action of this kind is called on a communicator, or on a window of one.
func (k Kind) UsesComm() bool {
	return k == CommFree || k == SendInit || k == RecvInit || k.IsPointToPoint() || k.IsProbe() || k >= Barrier
}

// Number is the rank that MPI_Comm_rank gives a member. On an intercommunicator it counts within one group.
func (c *Comm) Number(world Rank) (number Rank, member bool) {
	number, member = c.RankOf(world)
	if member && int(number) >= c.firstGroup {
		number -= Rank(c.firstGroup)
	}
	return number, member
}

// Declares reports whether the trace itself names a communicator, as it does neither the world nor a guessed group.
func (t *Trace) Declares(comm CommID) bool { return comm != World && t.Full() }

// MemberName is a world rank and, if the trace declares the communicator, its number there: "6[2]".
func (t *Trace) MemberName(comm CommID, world Rank) string {
	if number, member := t.Comm(comm).Number(world); member && t.Declares(comm) {
		return fmt.Sprintf("%d[%d]", world, number)
	}
	return PeerName(world)
}

// RootName is the MemberName of the root of a collective.
func (t *Trace) RootName(a *Action) string {
	if members := t.Comm(a.Comm).Members(); t.Full() && a.Root >= 0 && int(a.Root) < len(members) {
		return t.MemberName(a.Comm, members[a.Root])
	}
	if a.Root == NullPeer && t.Full() {
		return "none"
	}
	return strconv.Itoa(int(a.Root))
}

// OnComm is " on row2", or empty unless the trace declares the communicator.
func (t *Trace) OnComm(comm CommID) string {
	if !t.Declares(comm) {
		return ""
	}
	return " on " + t.Comm(comm).Name()
}

// mostNames is how many requests a summary spells out.
const mostNames = 4

// RequestNames lists requests for a summary: "a,b", or "a,b,c,d,… (12)".
func (t *Trace) RequestNames(ids []RequestID) string {
	var names []string
	for _, id := range ids[:min(len(ids), mostNames)] {
		names = append(names, t.RequestName(id))
	}
	if len(ids) > mostNames {
		names = append(names, fmt.Sprintf("… (%s)", wording.Count(len(ids))))
	}
	return strings.Join(names, ",")
}

// Operation is how a collective combines and places its data: "sum", "in place", "max in place" or "".
func (d *Details) Operation() string {
	if d.InPlace {
		return joinWords(d.Op, "in place")
	}
	return d.Op
}

// handles names what an action makes or passes beside its communicator: "as a", "in halo", "comm=null".
func (t *Trace) handles(a *Action) string {
	d := a.Details()
	var words []string
	if d.Window != "" && d.Window != t.Comm(a.Window().Comm).Name() {
		words = append(words, "in", d.Window)
	}
	if d.Message != NullRequest && a.Kind.IsProbe() {
		words = append(words, "as", t.RequestName(d.Message))
	}
	if len(d.Requests) > 0 && !a.Kind.namesRequests() {
		words = append(words, "as", t.RequestNames(d.Requests))
	}
	for _, bad := range d.Bad {
		words = append(words, bad.Key+"="+bad.Value)
	}
	return joinWords(words...)
}

// namesRequests reports whether the action works on requests that others have made.
func (k Kind) namesRequests() bool {
	return k.IsCompletion() || k == Start || k == Startall || k == Cancel || k == RequestFree
}

// Result says what the run observed that the arguments do not tell, such as "took b, from 3". It may be empty.
func (t *Trace) Result(a *Action) string {
	switch d := a.Details(); {
	case d.Outcome == Stuck:
		return "never returned"
	case d.Error != "":
		return "error " + d.Error
	case d.Outcome == NotDone:
		return wording.Counted(max(d.Polls, 1), "poll") + " failed"
	case d.Cancelled:
		return "cancelled"
	case a.Kind.IsConstructor() && d.New != World:
		return "made " + t.Comm(d.New).Name()
	case a.Kind.IsConstructor() && d.Outcome == Done:
		return "made none"
	case a.Kind.IsCompletion() && d.Outcome == Done:
		return t.completed(a.Kind, d.Statuses)
	case a.Kind == Iprobe && d.Outcome == Done, a.Kind == Improbe && d.Outcome == Done:
		return joinWords("found one", t.wildcards(a))
	}
	return t.wildcards(a)
}

// wildcards says what the wildcards of a receive or a probe turned out to be.
func (t *Trace) wildcards(a *Action) string {
	var source, tag string
	status := a.Details().Observed()
	if a.Recv.Peer == AnySource && status.Source != AnySource {
		source = "from " + t.MemberName(a.Comm, status.Source)
	}
	if a.Recv.Tag == AnyTag && status.Tag != AnyTag {
		tag = TagName(status.Tag)
	}
	return joinWords(source, tag)
}

// completed is the result of a wait or test that succeeded.
func (t *Trace) completed(kind Kind, statuses []Status) string {
	var took, cancelled []RequestID
	for _, status := range statuses {
		took = append(took, status.Request)
		if status.Cancelled {
			cancelled = append(cancelled, status.Request)
		}
	}
	var parts []string
	if slices.Contains([]Kind{WaitAny, Waitsome, Testany, Testsome}, kind) {
		if len(took) == 0 {
			return "took none"
		}
		parts = append(parts, "took "+t.RequestNames(took))
	} else if kind.IsTest() {
		parts = append(parts, "done")
	}
	if len(statuses) == 1 && len(cancelled) == 1 {
		parts = append(parts, "cancelled")
	} else if len(cancelled) > 0 {
		parts = append(parts, t.RequestNames(cancelled)+" cancelled")
	} else if len(statuses) == 1 && statuses[0].Source >= 0 {
		parts = append(parts, "from "+PeerName(statuses[0].Source))
	}
	return strings.Join(parts, ", ")
}

func (e Exit) describe() string {
	switch {
	case e.Stopped:
		return "stopped from outside"
	case e.Signal != 0:
		return fmt.Sprintf("by signal %d", e.Signal)
	}
	return fmt.Sprintf("with status %d", e.Status)
}

// joinWords puts spaces between the words that are not empty.
func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
