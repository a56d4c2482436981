package diagnose

import (
	"slices"

	"rankstep/trace"
)

// Cause is a finding that has been reported. Other checks may trace what they see to it, but cannot reword it.
type Cause struct {
	finding *Finding
	// confirmed is set if nothing that a trace lacks can explain it.
	confirmed bool
}

// Kind is that of the finding.
func (c *Cause) Kind() Kind { return c.finding.Kind }

// Severity is that of the finding.
func (c *Cause) Severity() Severity { return c.finding.Severity }

// Culprit is the action that the finding blames.
func (c *Cause) Culprit() trace.Ref { return c.finding.Places[0].Ref }

// Involves reports whether the finding names a wanted action, as a place or as a consequence.
func (c *Cause) Involves(wanted func(trace.Ref) bool) bool { return c.finding.involves(wanted) }

func (f *Finding) involves(wanted func(trace.Ref) bool) bool {
	isWanted := func(p Place) bool { return wanted(p.Ref) }
	return slices.ContainsFunc(f.Places, isWanted) ||
		slices.ContainsFunc(f.Consequences, func(r Remark) bool { return isWanted(r.Places[0]) })
}

// Confirm notes that the finding holds whatever the trace lacks, as when the run itself failed on it.
func (c *Cause) Confirm() { c.confirmed = true }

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
