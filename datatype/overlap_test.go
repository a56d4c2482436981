package datatype

import (
	"math/rand/v2"
	"testing"
)

func bufferOf(t *testing.T, address Address, count int64, expression string) Buffer {
	t.Helper()
	parsed, err := Parse(expression)
	if err != nil {
		t.Fatal(err)
	}
	return Buffer{address, count, parsed}
}

func TestOverlapAgreesWithExpansion(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	answers := map[bool]int{}
	for range 3000 {
		var buffers [2]Buffer
		users, want := map[Bytes]int{}, false
		for i := range buffers {
			e, address, count := randomType(r, r.IntN(3)), Bytes(1000+r.IntN(40)), r.IntN(4)
			buffers[i] = bufferOf(t, Address(address), int64(count), e.text)
			for _, offset := range expand("", e.copies(count, address)).offsets() {
				users[offset] |= 1 << i
				want = want || users[offset] == 3
			}
		}
		if got := buffers[0].Overlaps(buffers[1]); got != want {
			t.Fatalf("%v overlaps %v: got %v", buffers[0], buffers[1], got)
		}
		answers[want]++
	}
	if min(answers[true], answers[false]) < 300 {
		t.Errorf("the cases are one-sided: %v", answers)
	}
}

func TestOverlapOfHugeTypes(t *testing.T) {
	const column = "vector(1000000000,1,1000,double)"
	for address, want := range map[Address]bool{8: false, 7: true, 8000 * 999999999: true, 8000*999999999 + 8: false} {
		if got := bufferOf(t, 0, 1, column).Overlaps(bufferOf(t, address, 1, column)); got != want {
			t.Errorf("columns %d bytes apart: got %v", address, got)
		}
	}
	if bufferOf(t, 0, 1<<62, "double").Overlaps(bufferOf(t, 0, 1, "int")) {
		t.Error("a buffer that fits in no memory overlaps another")
	}
}
