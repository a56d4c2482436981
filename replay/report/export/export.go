// Package export writes a recorded replay for other tools: as CSV, as Chrome trace JSON for
// Perfetto, as Paje, or as a picture in SVG. The first three are streamed, and the picture is bounded
// in size. A replay that failed is written up to the failure.
package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/history"
	"rankstep/trace"
)

// Format names an output format.
type Format string

const (
	CSV      Format = "csv"
	Perfetto Format = "perfetto"
	Paje     Format = "paje"
	SVG      Format = "svg"
)

// Formats lists them all.
var Formats = []Format{CSV, Perfetto, Paje, SVG}

// ParseFormat reads the name of a format, in any case.
func ParseFormat(name string) (Format, error) {
	if f := Format(strings.ToLower(name)); slices.Contains(Formats, f) {
		return f, nil
	}
	return "", fmt.Errorf("unknown format %q: use csv, perfetto, paje or svg", name)
}

// A Caption is what a picture tells beyond the history.
type Caption struct {
	// Notes stand under the title. They must say why a replay stops, if it does.
	Notes []string
	// WaitsFor is that of the replay's engine. Without it, the picture names no rank that is waited for.
	WaitsFor func(replay.Stuck) []trace.Rank
	// Report, if not nil, tells whom to blame for a failure.
	Report *diagnose.Report
}

// Write exports what a selection holds of a replay that is done. It writes nothing if the
// format or the selection is wrong. Only a picture has a caption.
func Write(w io.Writer, h *history.History, format Format, s Selection, caption Caption) error {
	format, err := ParseFormat(string(format))
	if err != nil {
		return err
	}
	part, err := newPart(h, s)
	if err != nil {
		return err
	}
	out := &stream{w: w}
	switch format {
	case CSV:
		writeCSV(out, part)
	case Perfetto:
		writePerfetto(out, part)
	case Paje:
		writePaje(out, part)
	case SVG:
		writeSVG(out, part, caption)
	}
	out.drain(&out.output)
	return out.err
}
