package program

import (
	"testing"

	"rankstep/trace"
)

func TestCallHasAllItsLines(t *testing.T) {
	text := &Text{files: map[string]File{}}
	text.Provide("a.c", `puts("("); // (
MPI_Send(a, f(1), /* ) */
         MPI_INT,
         comm);
if (!done) MPI_Barrier(comm);
call MPI_Recv(a, n, & ! the count)
   ierr)
MPI_Wait(`)
	file, _ := text.File(trace.SourcePosition{File: "a.c", Line: 1})
	for i, want := range []Span{{1, 1}, {2, 4}, {2, 4}, {2, 4}, {5, 5}, {6, 7}, {6, 7}, {8, 8}} {
		if got := file.Call(i + 1); got != want {
			t.Errorf("the call on line %d has the lines %v, want %v", i+1, got, want)
		}
	}
}
