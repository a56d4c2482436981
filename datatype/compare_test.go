package datatype

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func declare(t *testing.T, table *Table, name, expression string) *Type {
	t.Helper()
	declared, err := table.Declare(name, expression)
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return declared
}

func copiesOf(n int64, t *Type) Data { return Data{Bytes(n) * t.size, t.id, t} }

// regrouped is a struct of the first elements of a type's array, of which one may be changed.
func regrouped(r *rand.Rand, elements []Element) expansion {
	var e expansion
	var types []ID
	for i := range len(elements)*r.IntN(3) + r.IntN(2) {
		types = append(types, elements[i%len(elements)].ID)
		if r.IntN(3*len(elements)) == 0 {
			types[i] = Long
		}
		e.elements = append(e.elements, Element{ID: types[i]})
	}
	e.text = fmt.Sprintf("struct(%s,%[1]s,%s)", listOf(repeat(1, len(types))), listOf(types))
	return e
}

func TestCompareAgreesWithExpansion(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	late := 0
	for range 2000 {
		a, b := randomType(r, 3), randomType(r, 3)
		if len(a.elements) > 0 && r.IntN(4) > 0 {
			b = regrouped(r, a.elements)
		}
		if r.IntN(2) == 0 {
			a, b = b, a
		}
		copies := r.IntN(6)
		var want *Difference
		var offset Bytes
		for i := 0; i < copies*len(a.elements) && len(b.elements) > 0 && want == nil; i++ {
			sent, expected := a.elements[i%len(a.elements)], b.elements[i%len(b.elements)]
			if sent.ID != expected.ID {
				want = &Difference{int64(i), offset, sent.ID, expected.ID}
			}
			offset += sizeOf(sent)
		}
		var table Table
		sent, expected := declare(t, &table, "a", a.text), declare(t, &table, "b", b.text)
		got := Compare(copiesOf(int64(copies), sent), copiesOf(1, expected))
		if (got == nil) != (want == nil) || got != nil && *got != *want {
			t.Fatalf("%d of %s as %s: got %v, want %v", copies, a.text, b.text, got, want)
		}
		if want != nil && want.Index > 2 {
			late++
		}
	}
	if late < 100 {
		t.Errorf("only %d pairs differ past their first elements", late)
	}
}

func TestWhereDataStopsFitting(t *testing.T) {
	const pairs = "contiguous(1000000000,double_int)"
	const shifted = "struct([1,999999999,1],[0,0,0],[double,struct([1,1],[0,8],[int,double]),%s])"
	for _, c := range []struct{ sent, room, want string }{
		{pairs, fmt.Sprintf(shifted, "int"), ""},
		{pairs, fmt.Sprintf(shifted, "unsigned"),
			": element 2000000000 is an int, and the receiver expects an unsigned"},
		{"vector(3,2,4,int)", "contiguous(5,int)", ": the message has 6 elements, and the room ends after 5"},
		{"double_int", "double", ": the message has 2 elements, and the room ends after 1"},
		{"int", "contiguous(0,double)", ": the message has 1 element, and the room ends after 0"},
		{"contiguous(0,int)", "double", ""},
		{"contiguous(3,2real)", "contiguous(6,real)", ""},
		{"real", "float", ": element 1 is a real, and the receiver expects a float"},
		{"contiguous(12,byte)", "double_int", ""},
		{"hindexed_block(2,[140737488346000,94000000000000],integer)", "contiguous(4,int)", ""},
	} {
		var table Table
		sent, room := declare(t, &table, "a", c.sent), declare(t, &table, "b", c.room)
		if got := Where(copiesOf(1, sent), copiesOf(1, room)); got != c.want {
			t.Errorf("%s as %s: got %q, want %q", c.sent, c.room, got, c.want)
		}
	}
}

// Each type is the two before it, so that the last has some 10^16 elements and no runs to speak of.
func TestTypesThatNameEarlierTypesAreNotExpanded(t *testing.T) {
	var table Table
	declare(t, &table, "f0", "char")
	declare(t, &table, "f1", "signed_char")
	join := func(name string, first, second int) *Type {
		return declare(t, &table, name, fmt.Sprintf("struct([1,1],[0,0],[f%d,f%d])", first, second))
	}
	for i := 2; i < 80; i++ {
		join(fmt.Sprint("f", i), i-1, i-2)
	}
	// Two consecutive Fibonacci words commute, but for the last two letters.
	a, b := join("a", 79, 78), join("b", 78, 79)
	if d := Compare(copiesOf(1, a), copiesOf(1, b)); d == nil || d.Index != a.elements-2 {
		t.Errorf("got %v, want a difference at the last but one of %d elements", d, a.elements)
	}
	if text := a.Signature(); len(text) > 2*maxSignature || !strings.HasPrefix(text, "signed_char, char, signed_char") {
		t.Errorf("the signature has %d bytes, and starts %.60s", len(text), text)
	}
	if _, err := a.Layout(1, a.size/2, 80); err != nil {
		t.Error(err)
	}
}

func TestTrueSizeLeavesOutPadding(t *testing.T) {
	for name, want := range map[string]Bytes{"double_int": 36, "short_int": 18, "integer1": 3, "int": 12} {
		id, _ := Lookup(name)
		if got := (Data{Bytes: 3 * id.Size(), ID: id}).TrueSize(); got != want {
			t.Errorf("3 × %s: got %d bytes, want %d", name, got, want)
		}
	}
}
