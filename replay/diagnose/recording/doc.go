// Package recording knows what SimGrid's recorder leaves out. It gives the causes by which a recording, and not
// the program, can explain an error, and reports a recording that lacks part of its run.
//
// A typed trace has finalize whether or not it can get there, so only a recording shows how its run ended.
package recording
