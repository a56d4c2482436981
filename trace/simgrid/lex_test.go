package simgrid

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

func TestShortRealsEqualStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	taken := 0
	for range 200_000 {
		x := random.Float64() * math.Pow(10, float64(random.IntN(50)-25))
		text := strconv.FormatFloat(x, "efg"[random.IntN(3)], random.IntN(18), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, length := syntax.ScanShortReal([]byte(text)); length > 0 && (got != want || length != len(text)) {
			t.Fatalf("%s is read as %v", text, got)
		} else if length > 0 {
			taken++
		}
	}
	if taken < 50_000 {
		t.Errorf("the short way took only %d numbers", taken)
	}
	for _, text := range []string{"", ".", "e5", "1e", "1e+", "1e+-2", "1.2.3", "1_0", "0x10", "inf", "1e5x"} {
		if x, ok := syntax.ParseReal([]byte(text)); ok {
			t.Errorf("%q is read as %v", text, x)
		}
	}
}

func TestQuickPathEqualsTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, r := range []parseOptions{
		{dialect: syntax.Current}, {dialect: syntax.EarlyTagged, oldTypeIDs: true, typedSends: true},
		{dialect: syntax.EarlyTagged, shiftedKeys: true}, {dialect: syntax.Untagged},
	} {
		l := newLexer(&r, trace.NewBuilder("t", nil, nil, r.units()), 0)
		taken := map[trace.Kind]bool{}
		for range 100_000 {
			line := pick("0", "7", "07", "4095") + " " + pick("compute", "send", "isend", "recv", "irecv", "wait", "test", "waitall", "Send")
			for range 1 + random.IntN(5) {
				line += pick(" ", " ", " ", " ", " ", " ", "  ") + pick("0", "1", "6", "26", "53", "60", "-1", "-333", "1e3", "70000", "999999999", "9999999999")
			}
			line += pick("", "", "", " ", "#")
			text := append(make([]byte, 0, 128), line+pick("\n", "\r\n")+"0 init\n"...)
			var quick, slow lexed
			if l.quick(text, &quick) > 0 {
				l.lexLine(text[:len(line)], &slow)
				if quick != slow {
					t.Fatalf("in the %s dialect %q is %+v, but the quick path gives %+v", r.dialect, line, slow, quick)
				}
				taken[quick.word.Kind()] = true
			}
		}
		if r.dialect == syntax.Current && len(taken) != 7 {
			t.Errorf("the quick path took only %v", taken)
		}
	}
}
