package full

import (
	"context"
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/infer"
	"rankstep/trace/source"
	"rankstep/trace/wording"
)

// readVersion is the version of the format that Read knows.
const readVersion = "1"

// Read makes a trace from its files, passing over the custom actions in skip. A line that cannot be read becomes
// the trace's Problem.
func Read(ctx context.Context, files *source.Set, skip []string) (*trace.Trace, error) {
	if version := files.Files[0].FullVersion(); version != readVersion {
		return nil, fmt.Errorf("%s:1: the version field is %q: this rankstep reads version %s of the format, "+
			"and a later one needs a later release",
			files.Files[0].Name, wording.Shorten([]byte(version), 40), readVersion)
	}
	// Most traces are read once. One that depends on the size of its world before that is known takes another pass,
	// as does one with a wait that turns out to need a guess.
	world, guess := 0, trace.Ref{Rank: trace.NoRank}
	for {
		c := newCollector(files, skip, world, guess)
		if err := source.Scan(ctx, files, 0, func() source.Lexer[lexed] { return lex }, c.addBlock); err != nil {
			return nil, err
		}
		if err := c.completeWorld(); err != nil {
			return nil, err
		}
		if p := c.parser; world == 0 && (p.listsWorld || int(p.highestPeer) >= c.Ranks()) {
			world = c.Ranks()
			continue
		}
		if c.unnamed {
			if err := infer.PairRequests(ctx, c.Builder); err != nil {
				return nil, err
			}
			if first, found := c.firstGuess(); found && guess.Rank == trace.NoRank {
				guess = first
				continue
			}
		}
		return c.finish()
	}
}

func newCollector(files *source.Set, skip []string, world int, guess trace.Ref) *collector {
	var units trace.Units
	for id := range datatype.MaxID + 1 {
		units[id+1] = id.Size()
	}
	slots := 64
	for slots < 1<<16 && int64(slots)*512 < files.Size() {
		slots *= 2
	}
	c := &collector{
		Collector: source.NewCollector(files, units), files: files.Files, cache: &source.Cache{},
		seen: make([]line, slots), hashes: make([]uint32, slots),
		messages: map[message]trace.Index{}, guess: guess,
	}
	c.MakeFull()
	c.parser = &parser{scope: &scope{
		Builder: c.Builder, skip: skip, world: world,
		comms: map[string]trace.CommID{}, selves: map[trace.Rank]trace.CommID{},
		requests: names{numbered: map[string]*[100]trace.RequestID{}, others: map[string]trace.RequestID{}},
	}}
	return c
}

// completeWorld adds the ranks that are declared and have no line.
func (c *collector) completeWorld() error {
	if err := c.CheckAbsentRanks(); err != nil {
		return err
	}
	world := max(c.parser.world, c.parser.leastWorld, 1)
	if absent := world - c.Ranks(); absent > trace.MaxAbsentRanks {
		return fmt.Errorf("%s: a world of %d ranks is %w: %d of them have no line, and at most %d may have none",
			c.worldPlace, world, trace.ErrLimit, absent, trace.MaxAbsentRanks)
	}
	c.Grow(world)
	return nil
}

// firstGuess is the first wait or test without req whose requests the other lines do not settle.
func (c *collector) firstGuess() (first trace.Ref, found bool) {
	for rank := range trace.Rank(c.Ranks()) {
		for ref := range c.Each(rank, trace.Kind.IsCompletion) {
			guessed := c.AssumedAt(trace.AssumedNewestRequest, ref) || c.AssumedAt(trace.AssumedFirstToFinish, ref)
			if guessed && (!found || c.LineNumber(ref) < c.LineNumber(first)) {
				first, found = ref, true
			}
		}
	}
	return first, found
}

func (c *collector) finish() (*trace.Trace, error) {
	switch e := c.Problem(); {
	case e == nil && c.Actions() == 0:
		return nil, fmt.Errorf("%s holds no actions", c.Name())
	case e == nil:
	case c.Bad.Unterminated:
		e.Hint = strings.TrimSpace(source.CutOffHint + " " + e.Hint)
		fallthrough
	default:
		for rank := range trace.Rank(c.Ranks()) {
			if c.FileIndex(rank) < 0 && e.Rank == trace.NoRank {
				c.CutOff(rank) // the bad line may have been its first
			}
		}
	}
	c.SetRequestNames(c.parser.requests.list)
	return c.Finish(&format{c.files, c.cache}), nil
}
