package journal

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/trace/record/mpi"
)

func record(kind byte, numbers ...int64) []byte {
	data := []byte{kind}
	for _, n := range numbers {
		data = binary.AppendVarint(data, n)
	}
	return data
}

// call is the record of a call after 1,000 flops, from 16 bytes behind the last caller.
func call(thread int64, name string, numbers ...int64) []byte {
	id := slices.IndexFunc(mpi.Functions, func(f mpi.Function) bool { return f.Name == name })
	flops := int64(bits.ReverseBytes64(math.Float64bits(1000)))
	return record(callRecord, append([]int64{thread, flops, 0, 16, int64(id), 0}, numbers...)...)
}

func goodHeader() rawHeader { return rawHeader{Magic: [8]byte([]byte(magic)), Version: mpi.Version()} }

// readAll describes each call of a journal with this header and these records.
func readAll(t *testing.T, header rawHeader, records []byte) ([]string, error) {
	data := make([]byte, headerBytes)
	if _, err := binary.Encode(data, binary.NativeEndian, header); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "rank"+Suffix)
	if err := os.WriteFile(path, append(data, records...), 0o666); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var calls []string
	for c, err := r.Next(); err != io.EOF; c, err = r.Next() {
		if err != nil {
			return calls, err
		}
		calls = append(calls, fmt.Sprintf("%s at=%d flops=%g overlapped=%t returned=%t error=%d polls=%d",
			c.Function.Name, c.Caller, c.Flops, c.Overlapped, c.Returned, c.Error, c.FailedPolls))
	}
	return calls, nil
}

func sample() []byte {
	counts, _ := binary.Append(nil, binary.NativeEndian, []uint64{7, math.Float64bits(500), 0, 0, 0})
	return slices.Concat(
		record(constantRecord, 1, 'A', 5), record(moduleRecord, 0, 0, 100, 1, 'a', 0),
		call(1, "Iprobe", 0, 0, 9), record(failedPollsRecord, 1), counts,
		call(1, "Wait"), record(listsRecord, 2, 4096, 77),
		call(2, "Barrier", 9), record(returnRecord, 2, 0, 5),
		record(returnRecord, 1, 0, 0, 3, 0, 0, 0),
		call(2, "Barrier", 9))
}

func TestCallsComeInTheOrderOfTheirReturns(t *testing.T) {
	header := goodHeader()
	header.RejectedThread, header.RejectedClass = 2, 6
	want := []string{
		"Iprobe at=16 flops=1500 overlapped=false returned=true error=0 polls=7",
		"Barrier at=48 flops=1000 overlapped=true returned=true error=5 polls=0",
		"Wait at=32 flops=1000 overlapped=true returned=true error=0 polls=0",
		"Barrier at=64 flops=1000 overlapped=false returned=false error=6 polls=0",
	}
	// A rank that is killed while it writes a record has not yet set its first byte.
	torn := call(1, "Barrier", 9)
	torn[0] = endRecord
	for _, tail := range [][]byte{nil, make([]byte, 100), torn} {
		if got, err := readAll(t, header, append(sample(), tail...)); err != nil || !slices.Equal(got, want) {
			t.Errorf("before %v, got %q and %v", tail, got, err)
		}
	}
}

func TestRecordsCrossTheBuffer(t *testing.T) {
	pair := append(call(1, "Barrier", math.MaxInt64), record(returnRecord, 1, 0, 0)...)
	if got, err := readAll(t, goodHeader(), slices.Repeat(pair, 20000)); err != nil || len(got) != 20000 {
		t.Errorf("got %d calls and %v", len(got), err)
	}
}

func TestDamageIsReported(t *testing.T) {
	for name, records := range map[string][]byte{
		"unknown kind":          {99},
		"unknown function":      record(callRecord, 1, 0, 0, 0, 9999, 0),
		"return without a call": record(returnRecord, 1, 0, 0),
		"lists without a call":  record(listsRecord, 0),
		"call inside a call":    slices.Repeat(call(1, "Finalize"), 2),
		"endless list":          record(constantRecord, math.MaxInt64, 1),
		"endless number":        append([]byte{callRecord}, slices.Repeat([]byte{0xff}, 20)...),
		"cut in a call":         call(1, "Send", 1, 2),
		"cut in the counts":     append(call(1, "Iprobe", 0, 0, 9), record(failedPollsRecord, 1, 1)...),
	} {
		if _, err := readAll(t, goodHeader(), records); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestForeignFilesAreRefused(t *testing.T) {
	older := goodHeader()
	older.Version++
	for want, header := range map[string]rawHeader{"is no journal": {}, "another release": older} {
		if _, err := readAll(t, header, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for records := sample(); len(records) > 0; records = records[:len(records)-1] {
		f.Add(records)
	}
	f.Fuzz(func(t *testing.T, records []byte) {
		const shortestCall = 7
		calls, err := readAll(t, goodHeader(), records)
		if len(calls) > len(records)/shortestCall || err != nil && !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("got %q and %v", calls, err)
		}
	})
}

func TestNumbersOfEveryLength(t *testing.T) {
	var numbers []int64
	for bit := range 64 {
		numbers = append(numbers, 1<<bit, 1<<bit-1, -1<<bit, -1<<bit-1, 0x5a3c96e1d2b4870f>>bit)
	}
	r := Reader{unread: append(record(endRecord, numbers...)[1:], make([]byte, binary.MaxVarintLen64)...)}
	for _, want := range numbers {
		if got := r.number(); got != want {
			t.Fatalf("got %#x, want %#x", got, want)
		}
	}
}
