package assemble_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// The constants of the MPI that the tests pretend to be.
const (
	anySource, anyTag, procNull, root, undefined = -1, -1, -2, -4, -32766

	world, self, commNull             = 100, 101, 102
	intType, doubleType, typeNull     = 103, 104, 105
	sum, opNull, requestNull          = 106, 107, 108
	messageNoProc                     = 109
	errType, errComm, errRank, errReq = 3, 5, 6, 7
	errTruncate                       = 15
)

var constants = map[string]int64{
	"ANY_SOURCE": anySource, "ANY_TAG": anyTag, "PROC_NULL": procNull, "ROOT": root, "UNDEFINED": undefined,
	"COMM_WORLD": world, "COMM_SELF": self, "COMM_NULL": commNull, "INT": intType, "DOUBLE_PRECISION": doubleType,
	"DATATYPE_NULL": typeNull, "SUM": sum, "OP_NULL": opNull, "REQUEST_NULL": requestNull,
	"MESSAGE_NO_PROC": messageNoProc, "ERR_TYPE": errType, "ERR_COMM": errComm, "ERR_RANK": errRank,
	"ERR_REQUEST": errReq, "ERR_TRUNCATE": errTruncate,
}

// header is that of a journal, as the library lays it out.
type header struct {
	Magic                          [8]byte
	Version, Records, FaultAddress uint64
	EndedAt                        int64
	Rank, Size, PID, Inside        int32
	ThreadsMayOverlap, Simulated   int32
	Signal, Exited, Status         int32
	WriteError                     int32
	Host                           [64]byte
	RejectedThread, RejectedClass  int32
}

// The kinds of record.
const (
	callRecord = iota + 1
	listsRecord
	returnRecord
	failedPollsRecord
	moduleRecord
	constantRecord
)

// A rank is a journal that a test writes. Its program lies at 0x1000, and makes all its calls from 0x1011.
type rank struct {
	header
	records    []byte
	thread     int64
	flops      float64 // before the next call
	lastCaller int64
}

type list = []int64

func newRank(number, size int) *rank {
	r := &rank{thread: 1}
	r.Magic, r.Version, r.Rank, r.Size = [8]byte([]byte("RANKSTEP")), mpi.Version(), int32(number), int32(size)
	for name, value := range constants {
		r.put(constantRecord, text(name), value)
	}
	r.put(moduleRecord, 0x1000, 0x1000, 0x2000, text("/app"), 0)
	return r
}

func text(s string) (values list) {
	for _, c := range []byte(s) {
		values = append(values, int64(c))
	}
	return values
}

func (r *rank) put(kind byte, values ...any) {
	r.records = append(r.records, kind)
	for _, value := range values {
		switch v := value.(type) {
		case int:
			r.records = binary.AppendVarint(r.records, int64(v))
		case int64:
			r.records = binary.AppendVarint(r.records, v)
		case list:
			for _, n := range append(list{int64(len(v))}, v...) {
				r.records = binary.AppendVarint(r.records, n)
			}
		}
	}
}

// start begins a call, and returns its results. The values are those of the parameters that a journal holds, in the
// order of the table. The results may be left out.
func (r *rank) start(name string, values ...any) (results []any) {
	f := mpi.Functions[slices.IndexFunc(mpi.Functions, func(f mpi.Function) bool { return f.Name == name })]
	byShape := map[mpi.Shape][]any{}
	for _, p := range f.Params {
		if shape := p.Role.Shape(); shape != mpi.Omitted && len(values) > 0 {
			byShape[shape], values = append(byShape[shape], values[0]), values[1:]
		}
	}
	flops := int64(bits.ReverseBytes64(math.Float64bits(r.flops)))
	r.put(callRecord, append([]any{r.thread, flops, 0, 0x1011 - r.lastCaller, f.ID, 0}, byShape[mpi.Number]...)...)
	r.flops, r.lastCaller = 0, 0x1011
	if lists := byShape[mpi.List]; lists != nil {
		r.put(listsRecord, lists...)
	}
	return append(byShape[mpi.OutNumber], byShape[mpi.OutList]...)
}

func (r *rank) finish(class int, results ...any) {
	r.put(returnRecord, append([]any{r.thread, 0, class}, results...)...)
}

func (r *rank) call(name string, values ...any) { r.finish(0, r.start(name, values...)...) }

func (r *rank) fail(class int, name string, values ...any) {
	r.start(name, values...)
	r.finish(class)
}

func (r *rank) poll(times uint64, name string, values ...any) {
	r.timedPoll(times, 0, 0, name, values...)
}

// timedPoll is poll in a simulation, with the seconds of all the calls and of the last.
func (r *rank) timedPoll(times uint64, all, last float64, name string, values ...any) {
	r.start(name, values...)
	r.put(failedPollsRecord, r.thread)
	counts := []uint64{times, 0, 0, math.Float64bits(all), math.Float64bits(last)}
	r.records, _ = binary.Append(r.records, binary.NativeEndian, counts)
}

// newComm is the result of a constructor that gives a communicator with no neighbours.
func newComm(handle int64, local, remote list) list {
	return slices.Concat(list{handle, int64(len(local))}, local, list{int64(len(remote))}, remote, list{0, 0})
}

// save writes journals to a new folder.
func save(tb testing.TB, ranks ...*rank) (folder string) {
	folder = tb.TempDir()
	saveIn(tb, folder, ranks...)
	return folder
}

func saveIn(tb testing.TB, folder string, ranks ...*rank) {
	for i, r := range ranks {
		data := make([]byte, 4096)
		if _, err := binary.Encode(data, binary.NativeEndian, r.header); err != nil {
			tb.Fatal(err)
		}
		path := filepath.Join(folder, fmt.Sprintf("host-%d-abcdef%s", i, journal.Suffix))
		if err := os.WriteFile(path, append(data, r.records...), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
}
