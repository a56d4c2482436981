package whatif

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/debug/quote"
	"rankstep/replay/diagnose/groups"
	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Switch is one kind of change.
type Switch struct {
	Name string
	// Value stands for the value in help. It is empty for a switch that is only on or off.
	Value string
	Help  string
	parse func(value string) (effect, error)
}

// HasSubject reports whether a value begins with what it applies to, as in bcast=flattree.
func (s Switch) HasSubject() bool { return strings.Contains(s.Value, "=") }

// Find is the switch with a name.
func Find(name string) (Switch, bool) {
	i := slices.IndexFunc(Switches, func(s Switch) bool { return s.Name == name })
	if i < 0 {
		return Switch{}, false
	}
	return Switches[i], true
}

// Switches lists every kind of change.
var Switches = []Switch{
	{"unbuffered", "", "make every standard send wait for its receive",
		turnOn(func(c *replay.Config) { c.Unbuffered = true })},
	{"eager-limit", "SIZE", "buffer only the messages below this size", parseEagerLimit},
	{"sync-collectives", "", "let no rank leave a collective before all have entered it",
		turnOn(func(c *replay.Config) { c.SyncCollectives = true })},
	{"sender", "FILE:LINE=RANK", "make an any-source receive take its message from this rank", parseSender},
	{"ignore-results", "", "replay a full trace as if it did not say what its calls returned",
		turnOn(func(c *replay.Config) { c.IgnoreResults = true })},
	{"groups", "GROUPS", "run collectives within groups of ranks: inferred, or a list such as 0-4/5-7", parseGroups},
	{"algorithm", "COLLECTIVE=NAME", "run a collective by another algorithm", parseAlgorithm},
	{"no-contention", "", "give each message its route to itself",
		turnOn(func(c *replay.Config) { c.Network = network.Uncontended })},
	{"platform", "FILE [HOSTFILE]", "replay on another platform", parsePlatform},
	{"speed", "SPEED", "set the speed of every host, such as 2Gf, or scale it, such as 2x",
		rescale(unit.ParseSpeed, (*platform.Platform).WithSpeed, false)},
	{"bandwidth", "BANDWIDTH", "set the bandwidth of every link, such as 10Gbps, or scale it",
		rescale(unit.ParseBandwidth, (*platform.Platform).WithBandwidth, false)},
	{"latency", "TIME", "set the latency of every link, such as 1us, or scale it",
		rescale(unit.ParseSeconds, (*platform.Platform).WithLatency, true)},
}

func always(change func(*replay.Config)) effect {
	return func(j *job) error {
		change(&j.Config)
		return nil
	}
}

func turnOn(change func(*replay.Config)) func(string) (effect, error) {
	return func(string) (effect, error) { return always(change), nil }
}

func parseEagerLimit(value string) (effect, error) {
	limit, err := unit.ParseBytes(value)
	return always(func(c *replay.Config) {
		// A message that may travel before its receive is posted must be buffered.
		c.Settings.EagerLimit, c.Settings.AsyncLimit = limit, min(c.Settings.AsyncLimit, limit)
	}), err
}

func parseSender(value string) (effect, error) {
	place, rank, _ := quote.Cut(value, "=")
	colon := strings.LastIndexByte(place, ':')
	line, lineErr := strconv.Atoi(place[colon+1:])
	sender, rankErr := strconv.ParseUint(rank, 10, 31)
	if lineErr != nil || rankErr != nil {
		return nil, fmt.Errorf("expected FILE:LINE=RANK, not %q", value)
	}
	return func(j *job) error {
		tr := j.trace
		ref, err := tr.Find(quote.File(place[:max(colon, 0)]), line)
		if err != nil {
			return err
		}
		a := tr.Action(ref)
		if a.Kind.IsPointToPoint() && a.Details().Message != trace.NullRequest {
			return fmt.Errorf("%s receives what a matched probe has found; choose the sender of that probe", place)
		}
		if !takesAnySource(&a) {
			return fmt.Errorf("%s is %s, and no receive from any source", place, tr.Summary(ref))
		}
		if int(sender) >= tr.Ranks() {
			return fmt.Errorf("the trace has ranks 0 to %d", tr.Ranks()-1)
		}
		if _, member := tr.Comm(a.Comm).RankOf(trace.Rank(sender)); !member {
			return fmt.Errorf("rank %d is not in the communicator %s", sender, tr.Comm(a.Comm).Name())
		}
		senders := makeRoom(tr, ref, trace.Rank(sender))
		maps.Copy(senders, j.Senders)
		senders[ref], j.Senders = trace.Rank(sender), senders
		return nil
	}, nil
}

func takesAnySource(a *trace.Action) bool {
	return (a.Kind.IsPointToPoint() || a.Kind.IsProbe()) && a.Recv.Peer == trace.AnySource
}

// makeRoom has the senders that earlier receives must take so that a message is left for the chosen one. If the
// recorded run gave the sender's last message to an earlier receive, the two receives trade their senders.
func makeRoom(tr *trace.Trace, chosen trace.Ref, sender trace.Rank) map[trace.Ref]trace.Rank {
	senders, own := map[trace.Ref]trace.Rank{}, tr.Action(chosen)
	displaced := own.Details().Observed().Source
	if displaced == trace.AnySource {
		return senders
	}
	for ref, a := range tr.Each(chosen.Rank, trace.Kind.IsPointToPoint) {
		seen := a.Details().Observed()
		switch {
		case !takesAnySource(a) || a.Comm != own.Comm || seen.Source == trace.AnySource:
		case seen.Source == sender && (own.Recv.Tag == trace.AnyTag || own.Recv.Tag == seen.Tag ||
			own.Recv.Tag == a.Recv.Tag):
			if ref.Index >= chosen.Index {
				return map[trace.Ref]trace.Rank{}
			}
			senders = map[trace.Ref]trace.Rank{ref: displaced}
		case len(senders) > 0 && ref.Index < chosen.Index:
			senders[ref] = seen.Source
		}
	}
	return senders
}

func parseGroups(value string) (effect, error) {
	return func(j *job) (err error) {
		var grouping *groups.Groups
		if value != "inferred" {
			grouping, err = groups.Parse(j.trace, value)
		} else {
			grouping = groups.Infer(j.trace)
		}
		if grouping == nil && err == nil {
			err = errors.New("the collectives of this trace point to no groups; name them, as in 0-4/5-7")
		}
		if err == nil {
			j.trace = grouping.Apply()
		}
		return err
	}, nil
}

func parseAlgorithm(value string) (effect, error) {
	name, algorithm, _ := strings.Cut(value, "=")
	if algorithm == "" {
		return nil, fmt.Errorf("expected COLLECTIVE=NAME, such as bcast=flattree, not %q", value)
	}
	return func(j *job) error {
		return j.Settings.Algorithms.Set(name, algorithm)
	}, new(collective.Choice).Set(name, algorithm)
}

// parsePlatform leaves the files to be read each time that the change is applied, and so at a reload too.
func parsePlatform(value string) (effect, error) {
	files := quote.Fields(value)
	if len(files) == 0 || len(files) > 2 {
		return nil, fmt.Errorf("expected FILE or FILE HOSTFILE, not %q", value)
	}
	return func(j *job) (err error) {
		j.Platform, err = platform.Load(quote.File(files[0]), j.options...)
		if err != nil {
			return err
		}
		if len(files) == 2 {
			j.hostfile = quote.File(files[1])
		}
		j.Settings = j.Platform.Settings()
		j.Hosts, err = j.Platform.Place(j.trace.Ranks(), j.hostfile)
		return err
	}, nil
}

// rescale reads a quantity, or a factor such as 2x, that holds for every host or link.
func rescale[T ~float64](
	parse func(string) (T, error), with func(*platform.Platform, func(T) T) *platform.Platform, mayBeZero bool,
) func(string) (effect, error) {
	return func(value string) (effect, error) {
		number, scales := strings.CutSuffix(value, "x")
		amount, err := parse(value)
		if scales {
			factor, _ := strconv.ParseFloat(number, 64)
			amount, err = T(factor), nil
		}
		if err == nil && (!(amount > 0 || amount == 0 && mayBeZero && !scales) || math.IsInf(float64(amount), 0)) {
			err = fmt.Errorf("%q is not a positive amount", value)
		}
		return always(func(c *replay.Config) {
			c.Platform = with(c.Platform, func(old T) T {
				if scales {
					return old * amount
				}
				return amount
			})
		}), err
	}
}
