// Package checker runs all checks of a trace and returns their report. Its tests cover those checks end to end.
package checker
