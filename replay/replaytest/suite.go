package replaytest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

// NamedCase is a case with the name of its subtest.
type NamedCase struct {
	Name string
	Case
}

// CheckAll checks each case against smpirun in a subtest, and logs how close they came in all.
func CheckAll(t *testing.T, cases []NamedCase) {
	compareAll(t, cases, func(t *testing.T, c NamedCase) Ends { return Ask(t, c.Case) })
}

func compareAll(t *testing.T, cases []NamedCase, want func(*testing.T, NamedCase) Ends) {
	var lock sync.Mutex
	var total Agreement
	t.Cleanup(func() { t.Log(total) })
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			agreement := Compare(t, c.Case, want(t, c))
			lock.Lock()
			defer lock.Unlock()
			total.Add(agreement)
		})
	}
}

// answer is a line of a recording: what SimGrid made of one case.
type answer struct {
	Case string
	// Digest tells whether the case is still the one that was asked.
	Digest string
	Ends   Ends
}

func (c Case) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, c.Trace, c.Platform, c.Hosts, c.Settings)))
}

// recordVariable, when it is set in the environment, has CheckRecorded ask smpirun again.
const recordVariable = "RECORD_SIMGRID"

// CheckRecorded is like CheckAll, with SimGrid's answers read from a file, so that it needs no SimGrid.
// With RECORD_SIMGRID=1 in the environment, it first writes that file anew.
func CheckRecorded(t *testing.T, path string, cases []NamedCase) {
	if os.Getenv(recordVariable) != "" {
		record(t, path, cases)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	answers := map[string]answer{}
	for line := range strings.Lines(string(text)) {
		var a answer
		if err := json.Unmarshal([]byte(line), &a); err != nil {
			t.Fatal(err)
		}
		answers[a.Case] = a
	}
	compareAll(t, cases, func(t *testing.T, c NamedCase) Ends {
		if answers[c.Name].Digest != c.digest() {
			t.Fatalf("this is not the case that was recorded; run the test with %s=1", recordVariable)
		}
		return answers[c.Name].Ends
	})
}

func record(t *testing.T, path string, cases []NamedCase) {
	var text strings.Builder
	for _, c := range cases {
		if err := json.NewEncoder(&text).Encode(answer{c.Name, c.digest(), Ask(t, c.Case)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
}
