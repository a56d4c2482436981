package diagnose

import "rankstep/trace"

// excuse is how something that the recording lost can explain an error. It makes the error [Unsure].
type excuse struct {
	// reason completes the finding's message, and advice replaces its hint.
	reason, advice string
	// lossy is the line that gives the evidence.
	lossy trace.Ref
}

func (e *excuse) apply(f *Finding) {
	f.Severity, f.Message, f.Hint = Unsure, f.Message+"; "+e.reason, e.advice
	f.also(e.lossy, "the recording is lossy here")
}

// addError adds an error, which is only unsure if it has an excuse.
func (fs *findings) addError(kind Kind, e *excuse, culprit trace.Ref, describe func(*Finding)) *Cause {
	if e == nil {
		return fs.add(kind, Error, culprit, describe)
	}
	return fs.add(kind, Unsure, culprit, func(f *Finding) {
		describe(f)
		e.apply(f)
	})
}

// doubt makes each error unsure for whose places, the culprit first, there is an excuse.
func (fs *findings) doubt(excuseFor func([]Place) *excuse) {
	for _, c := range fs.list {
		if c.severity() != Error {
			continue
		}
		if e := excuseFor(c.finding.Places); e != nil {
			e.apply(c.finding)
		}
	}
}

// backExcuse adds evidence for the excuse of an unsure finding, with the advice that follows from it.
func (c *Cause) backExcuse(evidence, advice string) {
	c.finding.Message, c.finding.Hint = c.finding.Message+": "+evidence, advice
}
