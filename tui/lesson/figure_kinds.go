package lesson

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/replay/report/why"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// A fullReplay is one whole replay of the lesson's trace.
type fullReplay struct {
	*history.History
	ctx context.Context
}

// replayUnder returns the replay under a what-if, which is the session's own or one seen before.
func (r *validator) replayUnder(whatIf string) (*fullReplay, error) {
	if known := r.replays[whatIf]; known != nil {
		return known, nil
	}
	const mostWork = 20_000_000
	engine := replay.MustNew(r.lesson.trace, r.session.Engine().Config())
	recorder := history.NewRecorder(engine)
	engine.Observe(recorder.Observe)
	engine.RunTo(replay.Last, mostWork)
	if !engine.Done() {
		return nil, errTooLong
	}
	recorder.Finish()
	r.replays[whatIf] = &fullReplay{recorder.History(), r.ctx}
	return r.replays[whatIf], nil
}

func (f *fullReplay) newEngine() *replay.Engine { return replay.MustNew(f.Trace(), f.Config()) }

// A subject is what a figure is about: a replay, and as far as it names them an action and a rank.
type subject struct {
	*fullReplay
	ref    trace.Ref
	action trace.Action
	member int
}

// A figureKind says what a figure takes, and how to compute it.
type figureKind struct {
	takes   arguments
	compute func(*subject) (Figure, error)
}

type arguments string

const (
	nothing      arguments = ""
	label        arguments = "LABEL"
	labelAndRank arguments = "LABEL RANK"
)

var figureKinds = map[string]figureKind{
	"ranks":       infallible(nothing, func(s *subject) Figure { return number(s.Trace().Ranks()) }),
	"total":       infallible(nothing, func(s *subject) Figure { return seconds(s.Now()) }),
	"messages":    infallible(nothing, func(s *subject) Figure { return number(s.Sends().Count(replay.Last)) }),
	"outcome":     infallible(nothing, (*subject).outcome),
	"eager-limit": infallible(nothing, func(s *subject) Figure { return size(s.Config().Settings.EagerLimit) }),
	"speed": infallible(nothing, func(s *subject) Figure {
		return shown(s.Config().Platform.Host(s.Config().Hosts[0]).Speed.String())
	}),
	"cycle": {nothing, (*subject).cycle},

	"line": infallible(label, func(s *subject) Figure { return s.line(s.ref) }),
	"text": infallible(label, func(s *subject) Figure {
		return shown(strings.Join(strings.Fields(s.Trace().Text(s.ref)), " "))
	}),
	"rank":      infallible(label, func(s *subject) Figure { return number(s.ref.Rank) }),
	"flops":     infallible(label, func(s *subject) Figure { return shown(unit.Flops(s.action.Amount)) }),
	"count":     infallible(label, func(s *subject) Figure { return number(s.side().Count) }),
	"item-size": infallible(label, func(s *subject) Figure { return size(s.side().Unit) }),
	"bytes":     infallible(label, func(s *subject) Figure { return size(s.side().Bytes()) }),
	"extent":    {label, (*subject).extent},
	"comm-size": infallible(label, func(s *subject) Figure { return number(s.Trace().Comm(s.action.Comm).Size()) }),
	"comm-rank": infallible(label, func(s *subject) Figure { return number(s.action.Self) }),
	"site":      located(func(s *subject, _ trace.SourcePosition) string { return s.Trace().Site(s.ref).String() }),
	"code": located(func(s *subject, at trace.SourcePosition) string {
		return strings.TrimSpace(strings.Split(s.Trace().SourceTexts()[at.File], "\n")[at.Line-1])
	}),
	"peer":      {label, (*subject).peer},
	"count-for": listed(func(side *trace.Side, member int) Figure { return number(side.CountFor(member)) }),
	"bytes-for": listed(func(side *trace.Side, member int) Figure { return size(side.BytesFor(member)) }),
	"rounds":    {label, (*subject).rounds},

	"start":      {label, (*subject).start},
	"end":        timed(func(x why.Explanation) unit.Seconds { return x.Span.End }),
	"took":       timed(why.Explanation.Duration),
	"waiting":    part(why.Waiting),
	"latency":    part(why.Latency),
	"transfer":   part(why.Transfer),
	"contention": part(why.Contention),
	"hop": timed(func(x why.Explanation) unit.Seconds {
		if len(x.Chain) == 0 {
			return 0
		}
		return x.Chain[0].Arrived - x.Chain[0].Departed
	}),

	"protocol":  {label, (*subject).protocol},
	"sender":    received(func(_ *subject, send trace.Ref, _ *trace.Side) Figure { return number(send.Rank) }),
	"send-line": received(func(s *subject, send trace.Ref, _ *trace.Side) Figure { return s.line(send) }),
	"get-count": received(func(s *subject, _ trace.Ref, sent *trace.Side) Figure {
		n := s.action.Recv.Type.GetCount(sent.Bytes())
		if declared := s.action.Recv.Declared; declared != nil {
			n = declared.GetCount(sent.Bytes())
		}
		if n >= 0 {
			return number(n)
		}
		return shown("undefined")
	}),

	"wire-bytes":       costed(func(c network.Cost) Figure { return size(c.Size) }),
	"route-latency":    costed(func(c network.Cost) Figure { return seconds(c.Latency) }),
	"route-bandwidth":  costed(func(c network.Cost) Figure { return shown(c.Share.String()) }),
	"latency-factor":   costed(func(c network.Cost) Figure { return shown(fmt.Sprintf("%.3g", c.LatencyFactor)) }),
	"bandwidth-factor": costed(func(c network.Cost) Figure { return shown(fmt.Sprintf("%.3g", c.BandwidthFactor)) }),
}

// infallible makes a kind of figure that cannot fail.
func infallible(takes arguments, work func(*subject) Figure) figureKind {
	return figureKind{takes, func(s *subject) (Figure, error) { return work(s), nil }}
}

// located shows something of the place in the program that made an action.
func located(read func(*subject, trace.SourcePosition) string) figureKind {
	return figureKind{label, func(s *subject) (Figure, error) {
		at := s.Trace().Source(s.ref)
		if at.File == "" {
			return Figure{}, errors.New("the action has no location")
		}
		return shown(read(s, at)), nil
	}}
}

// listed reads one rank's entry in a collective's list of counts.
func listed(read func(side *trace.Side, member int) Figure) figureKind {
	return figureKind{labelAndRank, func(s *subject) (Figure, error) {
		for _, side := range []*trace.Side{&s.action.Send, &s.action.Recv} {
			if s.member < len(side.Counts) {
				return read(side, s.member), nil
			}
		}
		return Figure{}, errors.New("the action lists no count for that rank")
	}}
}

// timed reads a time from the account that the why command gives of an action.
func timed(read func(why.Explanation) unit.Seconds) figureKind {
	return figureKind{label, func(s *subject) (Figure, error) {
		if _, ended := s.End(s.ref); !ended {
			return Figure{}, errors.New("the action never ends")
		}
		x, err := why.Explain(s.ctx, s.History, s.ref, func(replay.Position) *replay.Engine { return s.newEngine() })
		return seconds(read(x)), err
	}}
}

func part(kind why.Kind) figureKind {
	return timed(func(x why.Explanation) (sum unit.Seconds) {
		for _, p := range x.Parts {
			if p.Kind == kind {
				sum += p.Time
			}
		}
		return sum
	})
}

// received reads the send that a receive takes.
func received(read func(s *subject, send trace.Ref, sent *trace.Side) Figure) figureKind {
	return figureKind{label, func(s *subject) (Figure, error) {
		send, matched := s.Partner(s.ref, replay.Receiver)
		if !matched {
			return Figure{}, errors.New("the action is no receive, or it gets no message")
		}
		return read(s, send, new(s.Trace().Action(send).Send)), nil
	}}
}

// costed reads the arithmetic of what a send sends.
func costed(read func(network.Cost) Figure) figureKind {
	return figureKind{label, func(s *subject) (Figure, error) {
		receive, matched := s.Partner(s.ref, replay.Sender)
		if !matched {
			return Figure{}, errors.New("the action is no send, or nothing receives it")
		}
		cost, err := s.newEngine().Cost(s.ref.Rank, receive.Rank, s.action.Send.Bytes())
		return read(cost), err
	}}
}

// side is what the action sends, or else what it has room to receive.
func (s *subject) side() *trace.Side {
	if s.action.Send.Peer == trace.NullPeer && s.action.Recv.Peer != trace.NullPeer {
		return &s.action.Recv
	}
	return &s.action.Send
}

// line has no separator in its digits, so that it can stand in a command.
func (s *subject) line(ref trace.Ref) Figure {
	_, line := s.Trace().Line(ref)
	figure := number(line)
	figure.Text = fmt.Sprint(line)
	return figure
}

func (s *subject) outcome() Figure {
	word := "aborts"
	if failure := s.Failure(); failure == nil {
		word = "finishes"
	} else if failure.Reason == replay.Deadlock {
		word = "hangs"
	}
	return oneOf(word, "finishes", "hangs", "aborts")
}

func (s *subject) peer() (Figure, error) {
	if peer := s.side().Peer; s.action.Kind.IsPointToPoint() && peer >= 0 {
		return number(peer), nil
	}
	return Figure{}, errors.New("the action names no single peer")
}

func (s *subject) extent() (Figure, error) {
	if declared := s.side().Declared; declared != nil {
		return size(declared.Bounds().Len()), nil
	}
	return Figure{}, errors.New("the action has no type that the trace declares")
}

func (s *subject) start() (Figure, error) {
	start, started := s.Start(s.ref)
	if !started {
		return Figure{}, errors.New("the action never starts")
	}
	return seconds(start), nil
}

func (s *subject) protocol() (Figure, error) {
	step, _ := s.Step(s.ref)
	engine := s.newEngine()
	engine.RunTo(replay.Position{Step: step}, replay.Unlimited)
	for m := range engine.Messages() {
		if m.Has[replay.Sender] && m.Send().Action == s.ref {
			return oneOf(m.Protocol.String(), replay.Eager.String(), replay.Rendezvous.String()), nil
		}
	}
	return Figure{}, errors.New("the action sends nothing")
}

func (s *subject) rounds() (Figure, error) {
	if !s.action.Kind.IsCollective() {
		return Figure{}, errors.New("the action is no collective")
	}
	session, err := command.New(debug.Input{Trace: s.Trace(), Config: s.Config()})
	if err != nil {
		return Figure{}, err
	}
	defer session.Close()
	session.Select(s.ref)
	return number(session.Rounds(0, 1, 0, 1).Rounds.Total), nil
}

func (s *subject) cycle() (Figure, error) {
	report, err := checker.Check(s.ctx, s.Trace(), s.Config())
	if err != nil {
		return Figure{}, err
	}
	for _, finding := range report.Findings {
		var ranks []trace.Rank
		for _, wait := range finding.Cycle {
			ranks = append(ranks, wait.Ref.Rank)
		}
		if ranks != nil {
			return rankSet(ranks), nil
		}
	}
	return Figure{}, errors.New("no ranks wait for each other in a cycle")
}
