// Package diagnose says what is wrong with a traced program, where, and how sure that is.
//
// [Check] reads the trace once for what single lines and single ranks show, compares the
// collectives across ranks, and then asks the replay engine. It has no matcher of its own.
// The first replay takes no time, buffers nothing and synchronises every collective: a
// program that passes it, and has no wildcard race and no test, is correct, and nothing more is
// run. Only otherwise does it replay with the real rules, and with the real clock only if a
// match depends on it.
//
// Every rank that is stuck and every message that does not fit is traced to one finding, so
// consequences fold under their cause. A finding is [Unsure] only where a line that takes part
// in it is lossy, where another reading of the trace is consistent, or where the replay hangs
// although the recorded run ended. A recording that lacks part of its run is never [Clean].
package diagnose
