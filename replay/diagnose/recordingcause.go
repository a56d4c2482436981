package diagnose

import (
	"rankstep/trace"
)

// RecordingCause is how something that the recording lost, or the MPI library of the recorded run, can explain an
// error. It makes the error [Unsure].
type RecordingCause struct {
	// Reason completes the finding's message, and advice replaces its hint.
	Reason, Advice string
	// Lossy is the line that gives the evidence.
	Lossy trace.Ref
}

func (e *RecordingCause) apply(f *Finding) {
	f.Severity, f.Message, f.Hint = Unsure, f.Message+"; "+e.Reason, e.Advice
	f.Also(e.Lossy, "the recording is lossy here")
}

// AddError adds an error, which is only unsure if the recording can explain it.
func (fs *Findings) AddError(kind Kind, e *RecordingCause, culprit trace.Ref, describe func(*Finding)) *Cause {
	if e == nil {
		return fs.Add(kind, Error, culprit, describe)
	}
	return fs.Add(kind, Unsure, culprit, func(f *Finding) {
		describe(f)
		e.apply(f)
	})
}

// Doubt makes the errors unsure that the recording can explain. Given the places of an error, the culprit
// first, causeOf returns how it can, or nil.
func (fs *Findings) Doubt(causeOf func([]Place) *RecordingCause) {
	for _, c := range fs.list {
		if c.Severity() == Error && !c.confirmed {
			c.Doubt(causeOf(c.finding.Places))
		}
	}
}

// Doubt makes an error unsure, unless e is nil.
func (c *Cause) Doubt(e *RecordingCause) {
	if e != nil {
		e.apply(c.finding)
	}
}

// AddEvidence adds evidence for the recording cause of an unsure finding, with the advice that follows from it.
func (c *Cause) AddEvidence(evidence, advice string) {
	c.finding.Message, c.finding.Hint = c.finding.Message+": "+evidence, advice
}
