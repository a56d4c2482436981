package full

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// A scope is what the lines so far have declared or named.
type scope struct {
	*trace.Builder
	skip []string // custom actions
	// world is the number of ranks, or 0 while that is not known. Until then, leastWorld is the number that the
	// members of communicators call for, and highestPeer and listsWorld tell how the lines have depended on it.
	world, leastWorld int
	highestPeer       trace.Rank
	listsWorld        bool
	declaredWorld     bool

	comms    map[string]trace.CommID
	selves   map[trace.Rank]trace.CommID
	members  int // of all communicators
	requests names
}

// self is MPI_COMM_SELF of a rank.
func (s *scope) self(rank trace.Rank) trace.CommID {
	if _, made := s.selves[rank]; !made {
		s.selves[rank] = s.AddComm(trace.NewComm("self", []trace.Rank{rank}))
	}
	return s.selves[rank]
}

var nameBytes = func() (allowed [256]bool) {
	for c := range allowed {
		allowed[c] = 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || strings.ContainsRune("0123456789_.-+@", rune(c))
	}
	return allowed
}()

// name checks a word that the line uses as a name.
func (p *parser) name(field string, word []byte) []byte {
	valid := len(word) > 0 && len(word) <= MaxNameBytes && word[0]-'0' > 9 && word[0] != '-' && word[0] != '+'
	for _, c := range word {
		valid = valid && nameBytes[c]
	}
	if !valid {
		p.fail(field, "a name", word, fmt.Sprintf("A name has up to %d letters, digits and _ . - + @, "+
			"and does not start with a digit, - or +.", MaxNameBytes))
	}
	return word
}

// declare reads a line that has no rank. What is wrong with it becomes the parser's fault, unless it is past a limit.
func (p *parser) declare(line []byte) error {
	p.fault = nil
	p.split(line)
	word := func(i int) []byte {
		if i < len(p.words) {
			return p.words[i]
		}
		return nil
	}
	rest := bytes.Join(p.words[min(2, len(p.words)):], []byte(" "))
	switch string(word(0)) {
	case "ranks":
		return p.declareRanks(word(1), rest)
	case "comm":
		return p.declareComm(word(1), rest)
	case "type":
		return p.declareType(word(1), rest)
	}
	p.fail("rank", trace.ExpectedRank, word(0), suggest(word(0), []string{"ranks", "comm", "type"})+
		`A line is "RANK ACTION FIELDS", or a declaration that starts with ranks, comm or type.`)
	return nil
}

func pastLimit(what string, most int, things string) error {
	return fmt.Errorf("%s is %w: a trace may have %d %s", what, trace.ErrLimit, most, things)
}

func (p *parser) declareRanks(word, rest []byte) error {
	n, ok := syntax.ParseDigits(word)
	switch least := max(p.Ranks(), p.leastWorld, 1); {
	case n > trace.MaxRanks:
		return pastLimit("the size of the world", trace.MaxRanks, "ranks")
	case !ok || n < int64(least):
		p.fail("ranks", fmt.Sprintf("a whole number, %d or more", least), word, "")
	case len(rest) > 0:
		p.fail("last", "the end of the line", rest, "")
	case p.declaredWorld:
		p.fail("ranks", "one such line in a trace", word, "")
	default:
		p.world, p.declaredWorld = int(n), true
	}
	return nil
}

// newName checks the name in a declaration.
func (p *parser) newName(word []byte, taken bool) string {
	name := string(p.name("name", word))
	if taken || name == "null" || name == "unknown" {
		p.fail("name", "a new name", word, "That one is predefined, or has been declared before.")
	}
	return name
}

func (p *parser) declareType(word, expression []byte) error {
	_, predefined := datatype.Lookup(string(word))
	name := p.newName(word, predefined || p.Types().Named(string(word)) != nil)
	if len(p.Types().All()) == MaxTypes {
		return pastLimit("the type", MaxTypes, "types")
	}
	if p.fault != nil {
		return nil
	}
	if _, err := p.Types().Declare(name, string(expression)); err != nil {
		p.fail("expression", "a type such as vector(3,2,4,int)", expression, fmt.Sprintf("In it, %v.", err))
	}
	return nil
}

func (p *parser) declareComm(word, members []byte) error {
	_, taken := p.comms[string(word)]
	name := p.newName(word, taken || string(word) == "world" || string(word) == "self")
	if len(p.comms) == MaxComms {
		return pastLimit("the communicator", MaxComms, "communicators")
	}
	first, second, inter := bytes.Cut(members, []byte("/"))
	ranks, err := p.appendMembers(nil, first)
	split := len(ranks)
	if inter && err == nil {
		ranks, err = p.appendMembers(ranks, second)
	}
	if err != nil || p.fault != nil {
		return err
	}
	comm := trace.NewComm(name, slices.Clone(ranks))
	if inter {
		comm = trace.NewIntercomm(name, ranks[:split], ranks[split:])
	}
	for i, rank := range ranks {
		if place, _ := comm.RankOf(rank); int(place) != i {
			p.fail("members", "each rank once", members, fmt.Sprintf("Rank %d is there twice.", rank))
			return nil
		}
	}
	p.leastWorld = max(p.leastWorld, int(slices.Max(ranks))+1)
	p.comms[name] = p.AddComm(comm)
	return nil
}

// appendMembers reads a list such as "5,7-0,3-63:4".
func (p *parser) appendMembers(ranks []trace.Rank, list []byte) ([]trace.Rank, error) {
	for item := range bytes.SplitSeq(list, []byte(",")) {
		item = bytes.TrimSpace(item)
		first, last, step, ok := parseRange(item)
		if !ok {
			p.fail("members", "ranks and ranges with commas, such as 5,7-0,8-63:4", item, "")
			break
		}
		highest, count := max(first, last), (max(first, last)-min(first, last))/step+1
		switch {
		case highest >= trace.MaxRanks:
			return nil, pastLimit("the member", trace.MaxRanks, "ranks")
		case p.members+int(count) > MaxMembers:
			return nil, pastLimit("the communicator", MaxMembers, "members of communicators in all")
		case last < first:
			step = -step
		}
		if reached := max(first, first+(count-1)*step); p.declaredWorld && reached >= int64(p.world) {
			p.fail("members", p.worldRanks(), item, "")
			break
		}
		p.members += int(count)
		for i := range count {
			ranks = append(ranks, trace.Rank(first+i*step))
		}
	}
	return ranks, nil
}

func parseRange(item []byte) (first, last, step int64, ok bool) {
	span, stepText, stepped := bytes.Cut(item, []byte(":"))
	from, to, isRange := bytes.Cut(span, []byte("-"))
	if !isRange {
		to = from
	}
	if !stepped {
		stepText = []byte("1")
	}
	first, firstOK := syntax.ParseDigits(from)
	last, lastOK := syntax.ParseDigits(to)
	step, _ = syntax.ParseDigits(stepText)
	return first, last, step, firstOK && lastOK && last >= 0 && step > 0 && (isRange || !stepped)
}

func (s *scope) worldRanks() string {
	return fmt.Sprintf("a rank of the world, from 0 to %d", s.world-1)
}
