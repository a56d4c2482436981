package diagnose

import "rankstep/trace"

// Cause is a finding that has been reported. Other checks may trace what they see to it, but cannot reword it.
type Cause struct{ finding *Finding }

// kind is that of the finding.
func (c *Cause) kind() Kind { return c.finding.Kind }

// severity is that of the finding.
func (c *Cause) severity() Severity { return c.finding.Severity }

// culprit is the action that the finding blames.
func (c *Cause) culprit() trace.Ref { return c.finding.Places[0].Ref }

const againLabel = "again"

// again counts a repeat, and lists it if it is among the first.
func (c *Cause) again(culprit trace.Ref) {
	c.repeats(1)
	if c.finding.Count <= shown {
		c.finding.also(culprit, againLabel)
	}
}

// repeats counts n repeats without listing them.
func (c *Cause) repeats(n int) { c.finding.Count += n }

// mayRepeat notes that there may be more repeats than were counted.
func (c *Cause) mayRepeat() { c.finding.AtLeast = true }

// stops notes that the replay ends on the finding.
func (c *Cause) stops() { c.finding.Stops = true }

// holdsUp notes a rank that is stuck because of the finding.
func (c *Cause) holdsUp(w Wait) { c.finding.Behind = append(c.finding.Behind, w) }

// follows notes a consequence. Beyond the first few, they are counted with the last.
func (c *Cause) follows(message string, ref trace.Ref) {
	const listed = 3
	switch f := c.finding; {
	case f.has(ref):
	case len(f.Consequences) == listed:
		f.Consequences[listed-1].Count++
	default:
		f.Consequences = append(f.Consequences, Remark{Message: message, Count: 1, Places: []Place{at(ref, "")}})
	}
}
