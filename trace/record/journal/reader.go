package journal

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"slices"

	"rankstep/trace/record/mpi"
)

// The kinds of record, as in enum record of the library.
const (
	endRecord byte = iota
	callRecord
	listsRecord
	returnRecord
	failedPollsRecord
	moduleRecord
	constantRecord
	watchedRecord
	changedRecord
)

// A Call is one call of an MPI function, or a run of like polls that failed.
type Call struct {
	Function *mpi.Function
	// Thread counts the rank's threads from 1. Overlapped is set if another was in MPI at the same time.
	Thread     int
	Overlapped bool
	// Caller is the address to which the call returns in the program.
	Caller uint64
	// Flops and Seconds are the computation, and the other time, that a replay spends before the call.
	// For polls they include the time between them.
	Flops, Seconds float64
	// OwnSeconds is the simulated time that polls, or an MPI_Waitsome, took themselves. LastSeconds is the part of
	// that which the last of some failed polls took.
	OwnSeconds, LastSeconds float64
	// HasLists is false if the process died while the recorder read the call's arrays.
	HasLists bool
	Returned bool
	// Error is MPI's error class, also if the call never returned from the error handler.
	// Only a call that returned without one has its results.
	Error int64
	// FailedPolls is the number of calls, if they are polls that failed. They have no results.
	FailedPolls int64
	// Watch is not 0 if the recorder has begun to watch the call's send buffer.
	Watch Watch
	// Changes has what the call found changed in the memory of earlier watches.
	Changes []Change

	nullPointers uint32
	numbers      [mpi.Roles]int64
	lists        [mpi.Roles][]int64
}

// A Watch is a sample of the memory at a send buffer. Its number is used again once it has ended.
type Watch int64

// A Change is bytes of a watch that differ from the sample. They need not belong to the buffer's type map.
type Change struct {
	Watch          Watch
	Address, Bytes int64
}

// Number is the value of a parameter that the function has.
func (c *Call) Number(role mpi.Role) int64 { return c.numbers[role] }

// List is the values of a parameter that the function has.
func (c *Call) List(role mpi.Role) []int64 { return c.lists[role] }

// IsNull reports whether the program passed a null pointer for a parameter.
func (c *Call) IsNull(role mpi.Role) bool {
	i := slices.IndexFunc(c.Function.Params, func(p mpi.Param) bool { return p.Role == role })
	return i >= 0 && c.nullPointers>>i&1 != 0
}

// A layout has the parameters of a function, by the part of a journal that holds them.
type layout struct{ numbers, lists, outNumbers, outLists []mpi.Role }

// layouts is indexed as mpi.Functions is.
var layouts = func() []layout {
	all := make([]layout, len(mpi.Functions))
	for i, f := range mpi.Functions {
		for _, p := range f.Params {
			switch l := &all[i]; p.Role.Shape() {
			case mpi.Number:
				l.numbers = append(l.numbers, p.Role)
			case mpi.List:
				l.lists = append(l.lists, p.Role)
			case mpi.OutNumber:
				l.outNumbers = append(l.outNumbers, p.Role)
			case mpi.OutList:
				l.outLists = append(l.outLists, p.Role)
			}
		}
	}
	return all
}()

// A Module is a file of code in the rank's memory. An address in the file is one in memory less Bias.
type Module struct {
	Bias, Low, High uint64
	Path            string
	// ModifiedAt is when the file had been written, in nanoseconds since 1970, or 0 if that does not matter.
	ModifiedAt int64
}

// Changed reports whether the file has been replaced since the run, so that its addresses mean something else.
func (m Module) Changed() bool {
	info, err := os.Stat(m.Path)
	return err == nil && m.ModifiedAt != 0 && info.ModTime().UnixNano() != m.ModifiedAt
}

// A Reader reads the calls of one journal, in constant memory.
type Reader struct {
	Header
	// Constants and Modules hold what the journal has told so far. Constants has the names of package mpi.
	Constants map[string]int64
	Modules   []Module

	file       *os.File
	buffer     []byte
	unread     []byte
	err        error
	lastCaller uint64
	// open has the calls that have not returned, the newest last.
	open, spare []*Call
	delivered   *Call
	// watch and changes belong to the call that returns next.
	watch   Watch
	changes []Change
}

// Open opens a journal. The rank may still be running, but must not be polling.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{Constants: map[string]int64{}, file: file, buffer: make([]byte, 1<<16)}
	r.Header, err = readHeader(path, file)
	if err == nil {
		_, err = file.Seek(headerBytes, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// Next returns the calls in the order in which they returned, then those that never did, and then io.EOF.
// A call is good until the next.
func (r *Reader) Next() (*Call, error) {
	if r.delivered != nil {
		r.spare, r.delivered = append(r.spare, r.delivered), nil
	}
	for r.err == nil && r.delivered == nil {
		r.readRecord()
	}
	if r.err == io.EOF && len(r.open) > 0 {
		r.delivered, r.open = r.open[0], r.open[1:]
		if r.delivered.Thread == r.rejectedThread {
			r.delivered.Error = r.Rejected
		}
	} else if r.err != nil {
		return nil, r.err
	}
	return r.delivered, nil
}

func (r *Reader) readRecord() {
	r.fill(1)
	kind := endRecord
	if len(r.unread) > 0 {
		kind, r.unread = r.unread[0], r.unread[1:]
	}
	switch {
	case r.err != nil:
	case kind == endRecord:
		r.err = io.EOF
	case kind == callRecord:
		r.readCall()
	case kind == listsRecord && len(r.open) > 0:
		c := r.open[len(r.open)-1]
		r.readLists(c, layouts[c.Function.ID].lists)
		c.HasLists = true
	case kind == returnRecord:
		r.readReturn()
	case kind == failedPollsRecord:
		r.readFailedPolls()
	case kind == moduleRecord:
		bias, low, high := uint64(r.number()), uint64(r.number()), uint64(r.number())
		r.Modules = append(r.Modules, Module{bias, low, high, r.text(), r.number()})
	case kind == watchedRecord:
		r.watch = Watch(r.number() + 1)
	case kind == changedRecord:
		r.changes = append(r.changes, Change{Watch(r.number() + 1), r.number(), r.number()})
	case kind == constantRecord:
		name := r.text()
		r.Constants[name] = r.number()
	default:
		r.damaged()
	}
}

func (r *Reader) readCall() {
	var c *Call
	if last := len(r.spare) - 1; last >= 0 {
		c, r.spare = r.spare[last], r.spare[:last]
	} else {
		c = new(Call)
	}
	c.Thread, c.Flops, c.Seconds = int(r.number()), r.real(), r.real()
	r.lastCaller += uint64(r.number())
	id := uint64(r.number())
	inCall := slices.ContainsFunc(r.open, func(other *Call) bool { return other.Thread == c.Thread })
	if id >= uint64(len(mpi.Functions)) || inCall {
		r.damaged()
		return
	}
	c.Function, c.Caller, c.nullPointers = &mpi.Functions[id], r.lastCaller, uint32(r.number())
	c.Overlapped, c.HasLists, c.Returned, c.Error, c.FailedPolls = len(r.open) > 0, true, false, 0, 0
	c.Watch, c.Changes, c.OwnSeconds = 0, nil, 0
	l := &layouts[id]
	r.readNumbers(c, l.numbers)
	for _, role := range l.outNumbers {
		c.numbers[role] = 0
	}
	for _, role := range l.lists {
		c.lists[role], c.HasLists = c.lists[role][:0], false
	}
	for _, role := range l.outLists {
		c.lists[role] = c.lists[role][:0]
	}
	for _, other := range r.open {
		other.Overlapped = true
	}
	r.open = append(r.open, c)
}

// finish delivers the open call of the thread that the record names.
func (r *Reader) finish() *Call {
	thread := int(r.number())
	i := slices.IndexFunc(r.open, func(c *Call) bool { return c.Thread == thread })
	if i < 0 {
		r.damaged()
		return nil
	}
	r.delivered = r.open[i]
	r.open = append(r.open[:i], r.open[i+1:]...)
	r.delivered.Returned = true
	r.delivered.Watch, r.delivered.Changes, r.watch, r.changes = r.watch, r.changes, 0, nil
	return r.delivered
}

func (r *Reader) readReturn() {
	c := r.finish()
	if c == nil {
		return
	}
	c.OwnSeconds = r.real()
	c.Error = r.number()
	if c.Error == 0 {
		r.readNumbers(c, layouts[c.Function.ID].outNumbers)
		r.readLists(c, layouts[c.Function.ID].outLists)
	}
}

func (r *Reader) readFailedPolls() {
	const countsBytes = 40 // struct failed_polls
	c := r.finish()
	r.fill(countsBytes)
	if c == nil || len(r.unread) < countsBytes {
		r.damaged()
		return
	}
	word := func(i int) uint64 { return binary.NativeEndian.Uint64(r.unread[8*i:]) }
	c.FailedPolls = int64(word(0))
	c.Flops += math.Float64frombits(word(1))
	c.Seconds += math.Float64frombits(word(2))
	c.OwnSeconds, c.LastSeconds = math.Float64frombits(word(3)), math.Float64frombits(word(4))
	r.unread = r.unread[countsBytes:]
}

func (r *Reader) readNumbers(c *Call, roles []mpi.Role) {
	for _, role := range roles {
		c.numbers[role] = r.number()
	}
}

func (r *Reader) readLists(c *Call, roles []mpi.Role) {
	for _, role := range roles {
		c.lists[role] = r.list(c.lists[role][:0])
	}
}

// fill reads on until so many bytes are unread, or the file ends.
func (r *Reader) fill(bytes int) {
	if len(r.unread) >= bytes || r.err != nil {
		return
	}
	kept := copy(r.buffer, r.unread)
	n, err := io.ReadFull(r.file, r.buffer[kept:])
	r.unread = r.buffer[:kept+n]
	if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
		r.err = err
	}
}

// number reads a varint. Most have one byte, and nearly all others lie within one word.
func (r *Reader) number() int64 {
	const continues = 0x8080808080808080
	if len(r.unread) <= 8 {
		return r.anyNumber()
	}
	word := binary.LittleEndian.Uint64(r.unread)
	switch last := ^word & continues; {
	case word&0x80 == 0:
		word, r.unread = word&0x7f, r.unread[1:]
	case last != 0:
		word, r.unread = joinSevenBits(word&(last^(last-1))), r.unread[bits.TrailingZeros64(last)/8+1:]
	default:
		return r.anyNumber()
	}
	return int64(word>>1) ^ -int64(word&1)
}

// joinSevenBits puts the low seven bits of each byte side by side.
func joinSevenBits(x uint64) uint64 {
	x = x&0x007f007f007f007f | x&0x7f007f007f007f00>>1
	x = x&0x00003fff00003fff | x&0x3fff00003fff0000>>2
	return x&0x000000000fffffff | x&0x0fffffff00000000>>4
}

func (r *Reader) anyNumber() int64 {
	if len(r.unread) < binary.MaxVarintLen64 {
		r.fill(binary.MaxVarintLen64)
	}
	value, n := binary.Varint(r.unread)
	if n <= 0 {
		r.damaged()
		return 0
	}
	r.unread = r.unread[n:]
	return value
}

func (r *Reader) real() float64 { return math.Float64frombits(bits.ReverseBytes64(uint64(r.number()))) }

func (r *Reader) list(values []int64) []int64 {
	for left := r.number(); left > 0 && r.err == nil; left-- {
		values = append(values, r.number())
	}
	return values
}

func (r *Reader) text() string { return Text(r.list(nil)) }

// Text is the string that a list holds.
func Text(list []int64) string {
	text := make([]byte, len(list))
	for i, c := range list {
		text[i] = byte(c)
	}
	return string(text)
}

func (r *Reader) damaged() {
	if r.err == nil {
		r.err = fmt.Errorf("the journal %s is damaged", r.file.Name())
	}
}
