package view

import (
	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Collective is one collective across its ranks.
type Collective struct {
	// Number counts the trace's Total collectives from 1.
	Number, Total int
	// Title is the call that most members make: "bcast 8 × int from 0".
	Title string
	Kind  trace.Kind
	// Site is known if all members call from the same one.
	Site trace.Site
	// Group lists the members if they are not all ranks.
	Group string
	// Rule says what chose the Algorithm, unless the settings name it: "ompi: 16 ranks, under 4 KiB".
	Algorithm, Rule string
	// Setup says what its rounds do besides moving the call's data. It is empty for most calls.
	Setup string
	// Of its Size members, Arrived have entered it, and Left of those have gone on.
	Size, Arrived, Left int
	// Summary says in a sentence how far it has come, and Problem how its members disagree.
	Summary, Problem string
	// HasMatrix is set if it lists counts by rank.
	HasMatrix bool
	// BufferRows is the number of rows that draw its buffers. Only a full trace has any.
	BufferRows int
}

// Attendance is how far a member has come with a collective.
type Attendance string

const (
	Missing Attendance = "missing" // it has not come to the call yet
	Absent  Attendance = "absent"  // its trace has no such call
	Inside  Attendance = "inside"
	Left    Attendance = "left"
)

// MemberRow is one member of a collective, or several that are alike.
type MemberRow struct {
	// Ref is the call of the lowest of the row's Count ranks, which Label lists. For an absent
	// rank it is the last action.
	Ref   trace.Ref
	Label string
	// Numbers lists the same ranks by their numbers in the communicator, unless that is the world.
	Numbers    string
	Count      int
	Attendance Attendance
	// Arrival is when the row's ranks entered: a time, or the first and the last.
	Arrival string
	// Where says what a missing rank is doing instead.
	Where      string
	Call, Root string
	// Send and Receive are "16 × double". They are empty for a side that MPI ignores on this rank.
	Send, Receive  string
	Sent, Received datatype.Bytes
	Places         PlaceList
	Site           trace.Site
	// Odd names what sets the row apart from most members, such as "root". It is empty for most rows.
	Odd string
}

// Matrix is a window on the bytes that the members of a collective exchange.
type Matrix struct {
	// Senders and Receivers name the rows and the columns of Cells.
	Senders, Receivers Window[trace.Rank]
	Cells              [][]Pair
	// Largest is the most that any pair of the whole matrix sends, and LargestCount the same as a count.
	Largest      datatype.Bytes
	LargestCount int64
	// HasCounts is set if the counts of all pairs are known, which takes the sizes of their types.
	HasCounts bool
	// Disagreements counts the pairs of the whole matrix that disagree, and Examples has the first few.
	Disagreements int
	Examples      []Pair
}

// Pair is what one member sends to another, and what that one expects.
type Pair struct {
	From, To       trace.Rank
	Sent, Expected datatype.Bytes
	// The counts are those of the calls, each in its own datatype.
	SentCount, ExpectedCount int64
	Disagrees                bool
}

// Rounds is a window on the messages of a collective's algorithm: a row for each member, and
// in it a cell for each round.
type Rounds struct {
	Members Window[RoundsRow]
	// Rounds holds the numbers, from 1, of the rounds that the cells stand for.
	Rounds Window[int]
}

// RoundsRow is one member's part in an algorithm.
type RoundsRow struct {
	Rank  trace.Rank
	Cells []Round
}

// Phase is how far a member has come with a round.
type Phase uint8

const (
	Planned Phase = iota
	Active
	Over
)

// Round is what one member sends and receives in one round.
type Round struct {
	// Text is "→3 ←1", or "→0,2-7" for many peers, and then "128 × 8 KiB" if a pair has several messages.
	// It is empty if the member sits the round out.
	Text string
	// To and From have the peers, as indices in the list of members.
	To, From []int
	Sent     datatype.Bytes
	Phase    Phase
}

// CollectiveRow is one line in the list of a trace's collectives.
type CollectiveRow struct {
	Number       int
	Ref          trace.Ref
	Place        string
	Kind         trace.Kind
	Title, Group string
	// Comm is empty for the world.
	Comm string
	// The times are known if Timed is set. Duration runs from the first arrival to the last
	// departure, and Imbalance from the first arrival to the last.
	Timed                      bool
	Start, Duration, Imbalance unit.Seconds
}

// BufferRow is one block of a collective's buffer, or the whole buffer above its blocks.
type BufferRow struct {
	// Label is "to 6[2]" or "from 6[2]", and for a whole buffer "0 sends" or "0 receives".
	Label string
	Whole bool
	// At and Count are in the unit that the Note of the whole buffer names.
	At, Count int64
	// Bar draws the row with the marks below, to the scale of its buffer.
	Bar  string
	Note string
	// Faulty is set where MPI forbids the overlap, because data is received there twice.
	Faulty bool
}

// Marked reports whether the row is a block that follows a gap or overlaps another.
func (b BufferRow) Marked() bool { return !b.Whole && b.Note != "" }

// The marks in the Bar of a BufferRow. Neighbouring blocks take turns with the first two.
const (
	BlockMark      = '█'
	OtherBlockMark = '▒'
	GapMark        = '·'
	OverlapMark    = '╳'
)
