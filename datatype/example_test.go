package datatype_test

import (
	"errors"
	"fmt"

	"rankstep/datatype"
)

func ExampleParse() {
	t, _ := datatype.Parse("contiguous(2,struct([1,3],[0,8],[double,char]))")
	fmt.Println(t.Size(), t.Bounds().Len(), t.Signature())
	// Output: 22 32 2 × (double, 3 × char)
}

func ExampleSyntaxError_Caret() {
	_, err := datatype.Parse("vector(3,2,int)")
	if mistake, ok := errors.AsType[*datatype.SyntaxError](err); ok {
		fmt.Printf("%v\n%s\n", mistake, mistake.Caret())
	}
	// Output:
	// column 12: expected the stride, a whole number
	// vector(3,2,int)
	//            ^
}

// A message may end inside a copy of a derived type, and still hold whole elements.
func ExampleType_GetElements() {
	t, _ := datatype.Parse("contiguous(3,int)")
	for _, received := range []datatype.Bytes{24, 20, 22} {
		fmt.Println(received, t.GetCount(received), t.GetElements(received))
	}
	// Output:
	// 24 2 6
	// 20 undefined 5
	// 22 undefined undefined
}

func ExampleType_Layout() {
	t, _ := datatype.Parse("vector(3,2,4,short)")
	layout, _ := t.Layout(1, 6, 80)
	fmt.Println(layout, layout.End)
	// Output: ████····██░░····░░░░ 10
}

func ExampleGeneration_Write() {
	unsigned, _ := datatype.Lookup("MPI_UNSIGNED")
	for _, generation := range datatype.Generations() {
		written, _ := generation.Write(5, unsigned, 0)
		fmt.Printf("%v: %v\n", generation, written)
	}
	// Output:
	// 3.12 to 3.19: 20 -1
	// 3.20 to 3.28: 20 11
	// 3.29 and later: 5 11
}
