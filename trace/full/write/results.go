package write

import (
	"slices"
	"strconv"

	"rankstep/trace"
)

// results writes the arrow and what follows it, if there is anything.
func (c *call) results() {
	k, d := c.a.Kind, c.d
	start := len(c.line)
	c.word("=>")
	arrow := len(c.line)
	if d.New != trace.World {
		c.pair("new", c.names.Comm(d.New).Name())
	} else if k.IsConstructor() && d.Outcome != trace.Stuck && d.Error == "" {
		c.pair("new", "null")
	}
	switch d.Outcome {
	case trace.Stuck:
		c.word("stuck")
	case trace.NotDone:
		c.pair("done", "no")
		if d.Polls > 1 {
			c.nonZero("polls", d.Polls)
		}
	case trace.Done:
		c.done()
	}
	if d.Seconds > 0 {
		c.pair("seconds", strconv.FormatFloat(d.Seconds, 'g', -1, 64))
	}
	for i, address := range d.Modified {
		c.separate("modified", i)
		c.line = appendAddress(c.line, address)
	}
	c.optional("error", d.Error)
	if len(c.line) == arrow {
		c.line = c.line[:start]
	}
}

func (c *call) done() {
	k, statuses := c.a.Kind, c.d.Statuses
	if k.PostsRequest() && k != trace.Irecv && k != trace.IsendRecv {
		return // only the line that completes it can have its status
	}
	start := len(c.line)
	if c.chooses() && c.namesRequests() {
		for i := range statuses {
			c.separate("req", i)
			c.line = append(c.line, c.requestName(statuses[i].Request)...)
		}
		if len(statuses) == 0 && c.d.Error == "" {
			c.pair("req", "null")
		}
	}
	c.column("from", func(s trace.Status) (int64, bool) { return int64(s.Source), s.Source != trace.AnySource })
	c.column("tag", func(s trace.Status) (int64, bool) { return int64(s.Tag), s.Tag != trace.AnyTag })
	c.column("bytes", func(s trace.Status) (int64, bool) { return int64(s.Bytes), s.Bytes >= 0 })
	observed := len(c.line) > start
	if k.IsCompletion() {
		c.cancelled()
	}
	polls := k.IsTest() || k == trace.Iprobe || k == trace.Improbe || k == trace.WinTest
	bareWait := k.IsCompletion() && c.namesRequests() && len(c.line) == start
	if !observed && c.d.Error == "" && (polls || bareWait) {
		c.pair("done", "yes")
	}
}

// chooses reports whether the call may complete only some of its requests.
func (c *call) chooses() bool {
	k := c.a.Kind
	return k == trace.WaitAny || k == trace.Waitsome || k == trace.Testany || k == trace.Testsome
}

// column writes one part of every status, unless none has it.
func (c *call) column(key string, part func(trace.Status) (value int64, known bool)) {
	statuses := c.d.Statuses
	start, anyKnown := len(c.line), false
	// A call that completes all its requests has an item for each, also for those without a status.
	byArgument := c.a.Kind.IsCompletion() && !c.chooses() && len(c.d.Requests) > 0
	items := len(statuses)
	if byArgument {
		items = len(c.d.Requests)
	}
	for i := range items {
		c.separate(key, i)
		value, known := int64(0), false
		if len(statuses) > 0 && (!byArgument || statuses[0].Request == c.d.Requests[i]) {
			value, known = part(statuses[0])
			statuses = statuses[1:]
		}
		switch {
		case !known:
			c.line = append(c.line, '-')
		case key == "from":
			c.line = appendPeer(c.line, trace.Rank(value))
		default:
			c.line = appendInt(c.line, value)
		}
		anyKnown = anyKnown || known
	}
	if !anyKnown {
		c.line = c.line[:start]
	}
}

func (c *call) cancelled() {
	if !slices.ContainsFunc(c.d.Statuses, func(s trace.Status) bool { return s.Cancelled }) {
		return
	}
	if k := c.a.Kind; k == trace.Wait || k == trace.Test {
		c.word("cancelled")
		return
	}
	n := 0
	for _, s := range c.d.Statuses {
		if s.Cancelled {
			c.separate("cancelled", n)
			c.line, n = append(c.line, c.requestName(s.Request)...), n+1
		}
	}
}
