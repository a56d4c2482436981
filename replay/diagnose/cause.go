package diagnose

import (
	"rankstep/trace"
)

// Cause is a finding that has been reported. Other checks may trace what they see to it, but cannot reword it.
type Cause struct{ finding *Finding }

// Kind is that of the finding.
func (c *Cause) Kind() Kind { return c.finding.Kind }

// Severity is that of the finding.
func (c *Cause) Severity() Severity { return c.finding.Severity }

// Culprit is the action that the finding blames.
func (c *Cause) Culprit() trace.Ref { return c.finding.Places[0].Ref }

const againLabel = "again"

// Again counts a repeat, and lists it if it is among the first.
func (c *Cause) Again(culprit trace.Ref) {
	c.Repeats(1)
	if c.finding.Count <= MaxListed {
		c.finding.Also(culprit, againLabel)
	}
}

// Repeats counts n repeats without listing them.
func (c *Cause) Repeats(n int) { c.finding.Count += n }

// MayRepeat notes that there may be more repeats than were counted.
func (c *Cause) MayRepeat() { c.finding.AtLeast = true }

// Stops notes that the replay ends on the finding.
func (c *Cause) Stops() { c.finding.Stops = true }

// HoldsUp notes a rank that is stuck because of the finding.
func (c *Cause) HoldsUp(w Wait) { c.finding.Behind = append(c.finding.Behind, w) }

// Follows notes a consequence. Beyond the first few, they are counted with the last.
func (c *Cause) Follows(message string, ref trace.Ref) {
	const listed = 3
	switch f := c.finding; {
	case f.has(ref):
	case len(f.Consequences) == listed:
		f.Consequences[listed-1].Count++
	default:
		f.Consequences = append(f.Consequences, Remark{Message: message, Count: 1, Places: []Place{At(ref, "")}})
	}
}
