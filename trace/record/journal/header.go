// Package journal reads the files that the preloaded library writes, one for each rank.
//
// A journal has a header of 4,096 bytes, and then records up to the first zero byte. A record is a
// byte for its kind and then signed varints. A call is a CALL record with its numbers, a LISTS record if it
// has any, and once it returns a RETURN record, or FAILED_POLLS for a poll that failed. MODULE records tell
// which file an address belongs to, and CONSTANT records the values of MPI's names. The table of package mpi
// gives the parameters of each function. Journals live only until a trace is made of them, so the layout
// may change with any release.
package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"rankstep/trace/record/mpi"
)

// Suffix ends the name of every journal.
const Suffix = ".journal"

const (
	headerBytes = 4096
	magic       = "RANKSTEP"
)

// ErrUnwritten means that a rank made its file, and then was killed or found the disk full.
var ErrUnwritten = errors.New("its rank could not write it")

// A Header is the state of a rank, which the library keeps up to date.
type Header struct {
	// Rank is -1, and Size 0, if the process has not passed MPI_Init and its launcher does not tell.
	Rank, Size int
	Host       string
	PID        int
	// Records grows whenever a call starts or returns, and Inside counts the calls that have not returned.
	Records uint64
	Inside  int
	// ThreadsMayOverlap is set under MPI_THREAD_MULTIPLE, and Simulated under SimGrid.
	ThreadsMayOverlap, Simulated bool
	// Signal is the fatal signal that the process got, or 0. One that kills it from outside is not seen.
	// FaultAddress is the instruction that got it or, if that is in a library, the program's call that led there.
	// Without a signal, it is the program's call that led to exit.
	Signal       syscall.Signal
	FaultAddress uint64
	// Exited is set once the process has called exit with Status.
	Exited bool
	Status int
	// Rejected is the error class of a call that is in MPI's error handler, or 0. By default that ends the run.
	Rejected int64
	// EndedAt is the time of the signal, the exit or the rejection, on the rank's host.
	EndedAt time.Time
	// WriteError is why the journal could not grow, or nil. Later calls are then missing.
	WriteError error

	rejectedThread int
}

// rawHeader is struct header of the library.
type rawHeader struct {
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

// ReadHeader reads only the header of a journal, which may still be written.
func ReadHeader(path string) (Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return Header{}, err
	}
	defer file.Close()
	return readHeader(path, file)
}

func readHeader(path string, from io.Reader) (Header, error) {
	var raw rawHeader
	switch err := binary.Read(from, binary.NativeEndian, &raw); {
	case err == io.EOF, err == nil && raw.Magic == [len(magic)]byte{}:
		return Header{}, fmt.Errorf("%s is no journal: %w", path, ErrUnwritten)
	case err != nil, string(raw.Magic[:]) != magic:
		return Header{}, fmt.Errorf("%s is no journal", path)
	}
	if raw.Version != mpi.Version() {
		return Header{}, fmt.Errorf("%s was written by another release of rankstep, and only that can read it", path)
	}
	host, _, _ := bytes.Cut(raw.Host[:], []byte{0})
	h := Header{
		Rank: int(raw.Rank), Size: int(raw.Size), Host: string(host), PID: int(raw.PID),
		Records: raw.Records, Inside: int(raw.Inside),
		ThreadsMayOverlap: raw.ThreadsMayOverlap != 0, Simulated: raw.Simulated != 0,
		Signal: syscall.Signal(raw.Signal), FaultAddress: raw.FaultAddress,
		Exited: raw.Exited != 0, Status: int(raw.Status),
		Rejected: int64(raw.RejectedClass), rejectedThread: int(raw.RejectedThread),
	}
	if raw.EndedAt != 0 {
		h.EndedAt = time.Unix(0, raw.EndedAt)
	}
	if raw.WriteError != 0 {
		h.WriteError = syscall.Errno(raw.WriteError)
	}
	return h, nil
}
