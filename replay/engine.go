package replay

import (
	"context"
	"math"
	"sync"

	"rankstep/replay/collective"
	"rankstep/replay/internal/flat"
	"rankstep/replay/internal/rma"
	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Engine replays one trace. It is not safe for concurrent use, but its snapshots are.
type Engine struct {
	trace  *trace.Trace
	config Config
	model  *network.Model
	// ranksOnHost are the ranks of each host.
	ranksOnHost [][]trace.Rank
	placement   *collective.Placement
	// indexed is set if the trace has waits or tests that name a request.
	indexed bool
	// hasSendOverheads is set if the settings can put sleeps or turns before an end is posted.
	hasSendOverheads bool
	// sharesCores is set if ranks can slow each other's computations down.
	sharesCores bool
	// stallsSoon is worked out at the first choice of requests.
	stallsSoon func() bool
	// impliedSenders is worked out at the first receive that may need it.
	impliedSenders func() map[trace.Ref]trace.Rank
	// unaided is the trace's stuckCalls, unless its results are ignored.
	unaided map[trace.Ref]bool
	// settings has, by rank, what wasSet has read so far.
	settings []firstSettings
	// firstRank is the rank of the trace that the engine's rank 0 stands for. It is 0 but in a DryRun.
	firstRank trace.Rank
	state

	// decoded holds, by task, what can be worked out again from its current action.
	decoded   []decodedAction
	allOps    []collective.Op // the buffer of writePiece
	firstCall trace.Action
	stuck     stuckCollectives

	observer Observer
	shown    Message // the one of the latest event
	moved    bool
	paused   bool
	// stopWork is the work from which advance must return, so that it has one thing to look at.
	// Whatever may end a run sets it to 0, as does the start of stopStep.
	stopWork Work
	stopStep Step
}

// MustNew is New for a configuration that is known to be valid, such as that of another engine.
func MustNew(tr *trace.Trace, config Config) *Engine {
	e, err := New(tr, config)
	if err != nil {
		panic(err)
	}
	return e
}

// New returns an engine at step 0, or an error if the configuration is not valid for the trace.
func New(tr *trace.Trace, config Config) (*Engine, error) {
	if err := config.Validate(tr); err != nil {
		return nil, err
	}
	e := &Engine{trace: tr, config: config, model: network.New(config.Platform, config.Settings, config.Network)}
	if config.Exact {
		e.model.StayExact()
	}
	e.latest.Index, e.testPolls, e.probePolls = -1, 1, 1
	e.stallsSoon = sync.OnceValue(func() bool { return stallsSoon(tr, config) })
	e.impliedSenders = sync.OnceValue(func() map[trace.Ref]trace.Rank { return impliedSenders(tr) })
	e.placement = collective.NewPlacement(tr, config.Hosts)
	e.indexed, e.sharesCores = namesRequests(tr), config.SharesCores(tr)
	if tr.Full() && !config.IgnoreResults {
		e.unaided = stuckCalls(tr)
		e.stuck = findStuckCollectives(tr, e.unaided)
	}
	e.hasSendOverheads = config.Settings.AsyncLimit > 0 ||
		len(config.Settings.SendOverhead)+len(config.Settings.IsendOverhead) > 0
	e.ranks, e.decoded = make([]rank, tr.Ranks()), make([]decodedAction, 0, tr.Ranks()+1)
	e.unfinished = len(e.ranks)
	e.ranksOnHost = make([][]trace.Rank, config.Platform.Hosts())
	for r := range e.ranks {
		host := config.Hosts[r]
		e.ranksOnHost[host] = append(e.ranksOnHost[host], trace.Rank(r))
		id := e.newTask(trace.Ref{Rank: trace.Rank(r), Index: -1})
		e.tasks.At(id).pendingSleep = config.Settings.InitTime
	}
	return e, nil
}

// Trace is the trace that the engine replays.
func (e *Engine) Trace() *trace.Trace { return e.trace }

// Config is what the engine was made with.
func (e *Engine) Config() Config { return e.config }

// Position is how far the replay has come.
func (e *Engine) Position() Position { return e.position }

// Latest is the action whose start made the present step. Its index is -1 at step 0.
func (e *Engine) Latest() trace.Ref { return e.latest }

// Now is the simulated time. At the end of a replay that finishes, it is the last rank's clock.
func (e *Engine) Now() unit.Seconds { return e.model.Now() }

// Solver is network.Exact as long as the clocks are SimGrid's own. Once the replay has used another, it is
// that one, and since is the time at which it first did.
func (e *Engine) Solver() (_ network.Solver, since unit.Seconds) { return e.model.Solver() }

// Done reports whether the replay has taken its last step.
func (e *Engine) Done() bool { return e.done }

// Failure is what stopped the replay, or nil if nothing has so far.
func (e *Engine) Failure() *Failure { return e.failure }

// Work measures the effort of the replay from step 0 to here. A unit takes some tens of nanoseconds.
type Work int64

// Unlimited is more work than any replay takes.
const Unlimited Work = math.MaxInt64

// Work is the effort so far, by which a caller can space checkpoints and slice long runs.
func (e *Engine) Work() Work { return e.work }

// SlowedByContention reports whether most of the work so far went into sharing links.
func (e *Engine) SlowedByContention() bool {
	return e.config.Network == network.Shared && 3*e.modelWork > 2*e.work
}

// Run replays to the end, or until the observer pauses it. It returns the replay's *Failure if it
// has one, or the cause if ctx is cancelled first.
func (e *Engine) Run(ctx context.Context) error {
	if err := e.RunUntil(ctx, Last, nil); err != nil {
		return err
	}
	if e.failure != nil {
		return e.failure
	}
	return nil
}

// RunUntil is RunTo without a budget. Every few milliseconds it calls progress, unless that is nil,
// and looks at ctx. Its only error is the cause of a cancellation.
func (e *Engine) RunUntil(ctx context.Context, target Position, progress func()) error {
	const slice Work = 1 << 16
	e.paused = false
	for !e.done && !e.paused && e.position.Before(target) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e.RunTo(target, slice)
		if progress != nil {
			progress()
		}
	}
	return nil
}

// RunTo replays to the target, or to the first position after it if there is no such position.
// It returns early at the end, when the observer pauses it, or at the first position after
// the budget is spent.
func (e *Engine) RunTo(target Position, budget Work) {
	spent := e.work + min(budget, Unlimited-e.work)
	e.paused, e.stopWork, e.stopStep = false, spent, target.Step
	for !e.done && e.position.Before(target) {
		if e.position.Step == target.Step {
			e.stopWork = 0
		}
		if e.failure != nil || e.unfinished == 0 {
			e.finish()
		} else {
			e.advance()
		}
		if e.moved && (e.paused || e.work >= spent) {
			return
		}
	}
}

// Next makes one move.
func (e *Engine) Next() { e.RunTo(Last, 0) }

// advance does units of work up to stopWork, in SimGrid's order: the whole of a batch of
// endings, then the ready ranks until none is left, and only then the clock.
func (e *Engine) advance() {
	for {
		e.moved = false
		switch id := e.ready.First; {
		case e.unhandled > 0:
			e.handleEnding()
		case id == 0:
			e.advanceClock()
		default:
			switch e.act(e.tasks.At(id)) {
			case requeue:
				e.queued.Pop(&e.ready)
				e.queued.Push(&e.ready, id)
			case leave:
				e.queued.Pop(&e.ready)
			}
		}
		e.work++
		if e.work >= e.stopWork {
			return
		}
	}
}

func (e *Engine) handleEnding() {
	local, messages := e.batch.Local, e.batch.Messages
	left := e.unhandled
	e.unhandled--
	if left > len(messages) {
		e.resume(taskID(local[len(local)+len(messages)-left]))
	} else {
		e.arrive(MessageID(messages[len(messages)-left]))
	}
	if left == 1 && len(local) > 0 {
		e.model.Untouch(e.occupied)
	}
}

// occupied reports whether a rank of the host is asleep, or blocked in a single wait.
func (e *Engine) occupied(host platform.HostID) bool {
	for _, r := range e.ranksOnHost[host] {
		if t := e.tasks.At(taskOf(r)); t.doing == sleeping || t.doing == blocked && t.wait.single {
			return true
		}
	}
	return false
}

func (e *Engine) advanceClock() {
	if e.maySkipPolls() {
		e.work += e.skipPolls()
	}
	work, going := e.model.Advance(&e.batch)
	e.work += Work(work)
	e.modelWork += Work(work)
	e.unhandled = len(e.batch.Local) + len(e.batch.Messages)
	switch {
	case !going:
		if !e.relaxWindows() && !e.dropPreference() {
			e.finish()
		}
	case work >= network.Slice && e.unhandled == 0:
		// Messages only began to move, or a solve is not done. Many such instants in a row would keep a pause waiting.
		e.move()
	}
}

// finish takes the last step.
func (e *Engine) finish() {
	e.beforeLast, e.position = e.position, Position{Step: e.position.Step + 1}
	e.done, e.moved, e.stopWork = true, true, 0
	if e.failure == nil {
		e.failure = e.whyUnfinished()
	}
}

// state is all that changes during a replay, apart from the network model.
type state struct {
	counters
	ranks []rank
	tasks flat.Pool[taskID, task]
	// queued threads the ready tasks.
	queued       flat.FIFOLinks[taskID]
	batch        network.Batch
	firstCallers firstCallers
	windows      rma.Table

	messages flat.Pool[MessageID, message]
	// unmatched holds the messages that have one end, by receiver, sender and tag.
	unmatched flat.Index[MessageID]
	inboxes   inboxes
	// setAside holds the messages of matched probes, by rank and name, until they are received.
	setAside flat.Queues[MessageID]

	requests flat.Pool[requestID, request]
	// stored has more about the requests that outlive their action.
	stored flat.Pages[requestID, storedRequest]
	// named holds the stored requests by rank and key, from when the key may be asked for.
	named flat.Queues[requestID]
	// handles holds them by rank and handle, if they have one.
	handles flat.Queues[requestID]
	// members and finished thread those lists of every requestSet.
	members, finished flat.Links[requestID]
}

// counters is the part of the state that an assignment copies.
type counters struct {
	position   Position
	beforeLast Position // the one before the last step
	latest     trace.Ref
	work       Work
	modelWork  Work // the part of work that is the network model's
	done       bool
	failure    *Failure // never changed once set
	unfinished int      // ranks
	ready      flat.FIFO[taskID]
	unhandled  int    // endings of the batch
	sequence   uint64 // orders blocks
	probes     probes
	// SimGrid lengthens a poll after each one that fails, with one count for all ranks.
	testPolls, probePolls int
	// chose is set once a line has had a choice of requests, and droppedPreference once a choice has
	// stalled the replay.
	chose, droppedPreference bool
	// departed is set once the replay has left the recorded run, at the action departure.
	departed  bool
	departure trace.Ref
}

func (s *state) tick() uint64 {
	s.sequence++
	return s.sequence
}
