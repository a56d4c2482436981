package network

import (
	"math"

	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
	"rankstep/trace/unit"
)

// Solver names a way to share links among messages.
type Solver uint8

const (
	// Exact is SimGrid's own, to the last bit. An event can cost as much as there are messages moving.
	Exact Solver = iota
	// Incremental repairs the shares where they change. It never overbooks a link, as SimGrid can, and may end
	// simultaneous messages in another order.
	Incremental
)

func (s Solver) String() string { return [...]string{"exact", "incremental"}[s] }

// MarshalText gives the name in JSON.
func (s Solver) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// solver gives the active messages of a schedule their rates, and keeps the next to end in its calendar.
type solver interface {
	// delay tells of a new flow that has begun its delay, and start makes one with no delay active.
	delay(f *flow)
	start(f *flow)
	// expire handles the dates that have come, and appends the tokens of the flows that end.
	expire(now float64, ended []Token) []Token
	// solve follows the changes of an instant. Until it is done, it must be called again.
	solve(now float64) (work Work, done bool)
	// active is the number of active flows, and progress describes one, in bytes.
	active() int
	progress(f *flow, now float64) (left, rate float64, limit platform.LinkID)
	// clear forgets all flows, and adopt takes on active ones that have no rate and no date.
	clear()
	adopt(flows []*flow)
	// load comes after clear, and after the schedule is loaded.
	save(t *flat.Transfer)
	load(t *flat.Transfer, routes *routeCache)
}

// contended is the messages in flight, where they compete for links.
type contended struct {
	schedule
	solver      solver // one of the two below
	exact       exact
	incremental incremental
	thresholds
	handover
	loaded savedSchedule // kept for its memory
}

// thresholds decide which solver is in charge. They count work and never time, so a replay is the same everywhere.
type thresholds struct {
	// The incremental solver takes over when more than many messages move, and the exact one has spent
	// its budget on so many. It hands back below a quarter of many, since SimGrid's quirks weigh most among few.
	many   int
	budget Work
}

// The budget takes about a quarter of a second.
var defaultThresholds = thresholds{many: 1024, budget: 5_000_000}

// The exact solver gets back a small part of its budget when it takes over again. That is enough for a regular phase,
// whose messages end in a few large batches, and it is there that overbooking matters most.
const refillsPerBudget = 64

// handover is the state of the choice of solver.
type handover struct {
	spent    Work
	fatPipes fatPipeLevels
	inCharge Solver
	// solving is set while a solve is not done.
	solving bool
	// switched is set from the time since, when the incremental solver first took over.
	switched bool
	since    float64
}

// StayExact forbids the incremental solver. It must come before the first message.
func (m *Model) StayExact() { m.links.many = math.MaxInt }

// Solver is Incremental if that has ever been in charge, and since is when it first was.
func (m *Model) Solver() (_ Solver, since unit.Seconds) {
	if m.links.switched {
		return Incremental, unit.Seconds(m.links.since)
	}
	return Exact, 0
}

func (c *contended) init(settings *setting.Settings) {
	c.schedule.init(settings)
	c.exact.schedule, c.exact.workPrecision = &c.schedule, settings.WorkPrecision
	c.incremental.schedule, c.thresholds = &c.schedule, defaultThresholds
	c.useSolver(Exact)
}

func (c *contended) useSolver(which Solver) {
	c.inCharge, c.solver = which, [...]solver{Exact: &c.exact, Incremental: &c.incremental}[which]
}

func (c *contended) transfer(token Token, r *route, sizing *sizing, now float64) {
	f := c.flowOf(token)
	f.follow(r)
	c.fatPipes.note(r)
	c.begin(f, delayed, float64(sizing.size), sizing.factor, now)
	if sizing.delay == 0 {
		c.solver.start(f)
		return
	}
	f.date = now + sizing.delay
	c.setDate(f)
	c.solver.delay(f)
}

func (c *contended) solve(now float64) (work Work, done bool) {
	moving := c.solver.active()
	switch {
	case c.inCharge == Exact && moving > c.many && c.spent >= c.budget && !c.fatPipes.unequal():
		work = c.handOver(Incremental, now)
	case c.inCharge == Incremental && (moving < c.many/4 || c.fatPipes.unequal()) && !c.solving:
		work, c.spent = c.handOver(Exact, now), c.budget-c.budget/refillsPerBudget
	}
	solved, done := c.solver.solve(now)
	if c.inCharge == Exact && moving > c.many {
		c.spent += solved
	}
	c.solving = !done
	return work + solved, done
}

// handOver gives each active flow, with what it has left, to the other solver.
func (c *contended) handOver(to Solver, now float64) Work {
	flows := c.activeFlows()
	for _, f := range flows {
		left, _, _ := c.solver.progress(f, now)
		f.left, f.updated, f.rate, f.limit, f.order = max(left, 0), now, 0, NoLink, 0
		c.unfile(f)
	}
	c.solver.clear()
	c.useSolver(to)
	c.solver.adopt(flows)
	if !c.switched {
		c.switched, c.since = true, now
	}
	return 4 * Work(len(flows))
}
