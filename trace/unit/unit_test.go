package unit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"rankstep/datatype"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

func checkParse[T comparable](t *testing.T, parse func(string) (T, error),
	want map[string]T, refused map[string]string,
) {
	t.Helper()
	for text, value := range want {
		if got, err := parse(text); got != value || err != nil {
			t.Errorf("%q is %#v, %v; want %#v", text, got, err, value)
		}
	}
	for text, reason := range refused {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q: error %v; want one with %q", text, err, reason)
		}
	}
}

func TestParseSeconds(t *testing.T) {
	const fiftyMicro = 4.9999999999999996e-05 // SimGrid multiplies 50 by 1e-6
	checkParse(t, unit.ParseSeconds, map[string]unit.Seconds{
		"50us": fiftyMicro, "50µs": fiftyMicro, " 50 μs ": fiftyMicro, "5e-5": 5e-5, "1.5s": 1.5, ".5": 0.5, "+2.s": 2,
		"2ms": 0.002, "1ns": 1e-9, "1ps": 1e-12, "2m": 120, "2min": 120, "1h": 3600, "1d": 86400, "1w": 604800, "0": 0,
	}, map[string]string{
		"": "not a time", "s": "not a time", "1,5s": "not a time", "5Gf": "not a time",
		"NaN": "not a time", "inf": "not a time",
		"-1s": "negative", "1e999": "too large", "1e308w": "too large",
	})
}

func TestParseSpeed(t *testing.T) {
	checkParse(t, unit.ParseSpeed, map[string]unit.Speed{
		"1Gf": 1e9, "1 Gflop/s": 1e9, "2.5GFLOPS": 2.5e9, "100flops": 100, "3megaflops": 3e6, "0286087.0": 286087,
		"1Ef": 1e18, "1E3f": 1000, "1exaflops": 1e18,
	}, map[string]string{"1GHz": "not a speed", "1mf": "not a speed"})
}

func TestParseBandwidth(t *testing.T) {
	checkParse(t, unit.ParseBandwidth, map[string]unit.Bandwidth{
		"125MBps": 125e6, "125 MB/s": 125e6, "1Gbps": 125e6, "1Gbit/s": 125e6, "1Gb/s": 125e6, "1.25E8": 125e6,
		"2KiBps": 2048, "8Mibps": 1 << 20, "3kBps": 3000, "3KB/s": 3000,
	}, map[string]string{"125mbps": "not a bandwidth", "125MB": "not a bandwidth"})
}

func TestParseBytes(t *testing.T) {
	checkParse(t, unit.ParseBytes, map[string]datatype.Bytes{
		"65536": 65536, "64KiB": 65536, "64 KiB": 65536, "1.1kB": 1100, "1e6": 1e6,
		"0B": 0, "9223372036854775807": math.MaxInt64,
	}, map[string]string{"0.5": "whole", "8EiB": "too large", "9223372036854775808": "too large",
		"-1": "negative", "64k": "not a size"})
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{unit.Seconds(0.000218797).Short(), "218.8 µs"},
		{unit.Seconds(0).Short(), "0 s"},
		{unit.Seconds(5e-10).Short(), "0.5 ns"},
		{unit.Seconds(0.00099996).Short(), "1 ms"},
		{unit.Seconds(-0.0015).Short(), "-1.5 ms"},
		{unit.Seconds(86400.4).Short(), "86400 s"},
		{unit.Seconds(1.5).String(), "1.500000"},
		{unit.Bandwidth(2.25e9).String(), "2.25 GB/s"},
		{unit.Speed(98095000).String(), "98.09 Mflop/s"},
		{unit.Flops(686), "686 flop"},
		{wording.Count(-1234567), "-1,234,567"},
		{unit.ExactBytes(65537), "65,537 B"},
		{unit.RoundBytes(1023), "1023 B"},
		{unit.RoundBytes(65537), "64 KiB"},
		{unit.RoundBytes(1<<20 - 1), "1 MiB"},
		{unit.RoundBytes(math.MaxInt64), "8 EiB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWhatIsPrintedCanBeTyped(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		value := math.Pow(10, random.Float64()*24-10)
		seconds, err1 := unit.ParseSeconds(unit.Seconds(value).Short())
		bandwidth, err2 := unit.ParseBandwidth(unit.Bandwidth(value).String())
		speed, err3 := unit.ParseSpeed(unit.Speed(value).String())
		for _, got := range []float64{float64(seconds), float64(bandwidth), float64(speed)} {
			if math.Abs(got-value) > value/1999 {
				t.Fatalf("%g came back as %g (%v, %v, %v)", value, got, err1, err2, err3)
			}
		}
	}
}

func ExampleSeconds_Short() {
	latency, _ := unit.ParseSeconds("0.05ms")
	fmt.Println(latency.Short())
	// Output: 50 µs
}
