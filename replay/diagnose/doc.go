// Package diagnose has the report on a traced program: what is wrong, where, and how sure that is.
// Package checker makes the report, by running the checks in the other packages below this one.
//
// A check adds to [Findings], and words what it adds. Every rank that is stuck and every message that does not
// fit is traced to one [Cause], so consequences fold under it. A finding is [Unsure] only where a line that
// takes part in it is lossy, where another reading of the trace is consistent, or where the replay hangs
// although the recorded run ended. A recording that lacks part of its run is never [Clean].
package diagnose
