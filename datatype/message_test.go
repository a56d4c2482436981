package datatype

import (
	"strings"
	"testing"
)

func TestMessageDrawsBothBuffers(t *testing.T) {
	var table Table
	column := declare(t, &table, "Column", "vector(3,2,4,int)")
	m := Message{Sent: Data{Bytes: 28, ID: Int}, Room: copiesOf(2, column), TrueSizes: true}
	const want = `
sent          7 × int = 28 bytes
              offsets 0 to 28; each cell is 1 byte
              ████████████████████████████
room          2 × Column = 48 bytes
              offsets 0 to 80; each cell is 2 bytes
              ████····████····██████░░····░░░░····░░░░
                                   ^ ends at offset 44
arrived       28 of 48 bytes
get_count     undefined
get_elements  7
              █ data  ▄ data and gaps  ░ not received  · gap
receive type  Column = vector(3,2,4,int)
              holds 6 × int
`
	if got := Text(m.Rows(LabelWidth + 40)); got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got\n%swant%s", got, want)
	}
}

func TestPaddingIsNoTruncation(t *testing.T) {
	var table Table
	pair := declare(t, &table, "pair", "struct([1,1],[0,8],[double,int])")
	doubleInt, _ := Lookup("double_int")
	m := Message{Sent: Data{Bytes: 3 * 16, ID: doubleInt}, Room: copiesOf(3, pair), TrueSizes: true}
	if count, elements := m.Status(); m.Truncated() || count != 3 || elements != 6 {
		t.Errorf("truncated is %v, with %v copies and %v elements; want 3 and 6", m.Truncated(), count, elements)
	}
}
