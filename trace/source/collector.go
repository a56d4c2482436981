package source

import (
	"fmt"

	"rankstep/trace"
)

// A Collector adds lexed lines to a trace, in the order of the files. It numbers them, keeps each rank to one
// file, holds the trace to its limits, and ends the ranks that a bad line may belong to.
type Collector struct {
	*trace.Builder
	// Bad is the first line that could not be read, or nil.
	Bad *BadLine

	files       []*File
	emptyFiles  int
	present     int    // ranks that have a line
	highestLine uint32 // the first line of the highest rank

	// About the file being read.
	file   *File
	line   uint32
	broken bool // by a line without a rank
	empty  bool
	ranks  []trace.Rank
}

// A BadLine is a line that could not be read.
type BadLine struct {
	File         *File
	Line         uint32
	Unterminated bool // the file ends in it, without a newline
}

// CutOffHint goes with a bad line that is Unterminated.
const CutOffHint = "The file ends in this line without a newline, so it may have been cut off."

// NewCollector starts a trace of these files.
func NewCollector(s *Set, units trace.Units) *Collector {
	files := make([]trace.File, len(s.Files))
	for i, f := range s.Files {
		files[i] = f.File
	}
	return &Collector{Builder: trace.NewBuilder(s.Name, files, s.Indexes, units), files: s.Files}
}

// StartBlock comes before the lines of a block, of which there are this many at most.
func (c *Collector) StartBlock(b *Block, lines int) error {
	f := b.file
	if b.offset == 0 {
		f.blocks, c.file, c.line, c.broken, c.empty, c.ranks = nil, f, 0, false, true, c.ranks[:0]
	}
	if int64(c.line)+int64(lines) > MaxLines || c.Actions()+lines > trace.MaxActions {
		return fmt.Errorf("%s is %w: a trace may have %d actions, and a file %d lines",
			f.Name, trace.ErrLimit, trace.MaxActions, int64(MaxLines))
	}
	f.blocks = append(f.blocks, blockInfo{b.offset, int32(len(b.text)), c.line + 1, b.checksum})
	return nil
}

// Position is the present line, as FILE:LINE.
func (c *Collector) Position() string { return fmt.Sprintf("%s:%d", c.file.Name, c.line) }

// NextLine moves on to the next line of the block.
func (c *Collector) NextLine() { c.line++ }

// Collect adds the word of the present line, and reports whether the rank has gained an action.
// The rank is as SplitRank gives it.
func (c *Collector) Collect(rank trace.Rank, w trace.Word) (added bool, err error) {
	if !c.IsRank(rank) || c.FileIndex(rank) != c.file.order || c.broken {
		if err := c.admit(rank); err != nil || rank < 0 {
			return false, err
		}
	}
	if w == trace.Unreadable && !c.Cut(rank) {
		c.reject()
	}
	return c.Add(rank, w, c.line), nil
}

// admit handles a line that has no rank, or is its rank's first in the file, or follows a line without a rank.
func (c *Collector) admit(rank trace.Rank) error {
	switch rank {
	case blankLine:
		return nil
	case hugeRank:
		return fmt.Errorf("%s:%d: the rank is %w: a trace may have %d ranks",
			c.file.Name, c.line, trace.ErrLimit, trace.MaxRanks)
	case trace.NoRank:
		c.broken, c.empty = true, false
		c.reject()
		return nil
	}
	c.empty = false
	c.Grow(int(rank) + 1)
	if c.FileIndex(rank) < 0 {
		c.SetFile(rank, c.file.order)
		c.present++
		c.ranks = append(c.ranks, rank)
		if int(rank) == c.Ranks()-1 {
			c.highestLine = c.line
		}
	}
	if c.broken || c.FileIndex(rank) != c.file.order {
		c.reject()
		c.CutOff(rank)
	}
	return nil
}

func (c *Collector) reject() {
	if c.Bad == nil {
		c.Bad = &BadLine{File: c.file, Line: c.line}
	}
}

// LastAction is the action that the present line has given the rank, if it has.
func (c *Collector) LastAction(rank trace.Rank) (ref trace.Ref, ok bool) {
	if rank < 0 || c.Len(rank) == 0 || c.isAtBadLine() {
		return ref, false
	}
	ref = trace.Ref{Rank: rank, Index: c.Len(rank) - 1}
	return ref, c.LineNumber(ref) == c.line
}

func (c *Collector) isAtBadLine() bool {
	return c.Bad != nil && c.Bad.File == c.file && c.Bad.Line == c.line
}

// EndBlock comes after the lines of a block.
func (c *Collector) EndBlock(b *Block) {
	if b.Unterminated() && c.isAtBadLine() {
		c.Bad.Unterminated = true
	}
	if !b.last {
		return
	}
	if c.empty {
		c.emptyFiles++
	}
	for _, rank := range c.ranks {
		if c.broken && !c.Finalizes(rank) {
			c.CutOff(rank) // the line without a rank may have been this rank's
		}
	}
}

// AddEmptyRanks gives each file a rank if some are empty, as a run that aborts leaves them.
func (c *Collector) AddEmptyRanks() {
	if c.emptyFiles > 0 && len(c.files) > 1 {
		c.Grow(min(len(c.files), trace.MaxRanks))
	}
}

// CheckAbsentRanks refuses a trace in which too many ranks have no line.
func (c *Collector) CheckAbsentRanks() error {
	highest := trace.Rank(c.Ranks() - 1)
	if absent := c.Ranks() - c.present - c.emptyFiles; absent > trace.MaxAbsentRanks {
		return fmt.Errorf("%s:%d: rank %d is %w: %d of the ranks below it have no line, and at most %d may have none",
			c.File(highest), c.highestLine, highest, trace.ErrLimit, absent, trace.MaxAbsentRanks)
	}
	return nil
}
