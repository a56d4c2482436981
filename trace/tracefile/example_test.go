package tracefile_test

import (
	"fmt"
	"log"
	"os"

	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
)

func ExampleLoad() {
	tr, err := tracefile.Load([]string{"example:ring"}, tracefile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for i := range tr.Len(1) {
		ref := trace.Ref{Rank: 1, Index: i}
		fmt.Println(tr.Place(ref), tr.Summary(ref))
	}
	// Output:
	// example:ring:8 init
	// example:ring:9 recv ← 0 tag 0
	// example:ring:10 compute 1 Mflop
	// example:ring:11 send → 2 tag 0
	// example:ring:12 finalize
}

func ExampleParse() {
	tr, err := tracefile.Parse("old.txt", "0 Isend 1 20 -1\n0 wait\n1 recv 0 20 -1\n")
	if err != nil {
		log.Fatal(err)
	}
	w, err := convert.NewWriter(tr, syntax.Current)
	if err != nil {
		log.Fatal(err)
	}
	if err := w.WriteMerged(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 isend 1 0 20 6
	// 0 wait 0 1 0
	// 1 recv 0 0 20 6
}
