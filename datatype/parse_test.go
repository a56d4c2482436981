package datatype

import (
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
)

// measuredRows are types measured with Open MPI 4.1.4. The first row names the columns.
func measuredRows(tb testing.TB) [][]string {
	table, err := os.ReadFile("testdata/openmpi.tsv")
	if err != nil {
		tb.Fatal(err)
	}
	var rows [][]string
	for line := range strings.Lines(string(table)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

func TestTypesMeasuredWithOpenMPI(t *testing.T) {
	rows := measuredRows(t)
	if len(rows) != 151 {
		t.Fatalf("the table has %d rows", len(rows))
	}
	for _, row := range rows[1:] {
		received, _ := strconv.ParseInt(row[1], 10, 64)
		d, err := Describe(Query{Type: row[0], Received: new(Bytes(received))})
		if err != nil {
			t.Fatalf("%s: %v", row[0], err)
		}
		encoded, _ := json.Marshal(d)
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(encoded, &fields); err != nil {
			t.Fatal(err)
		}
		for i, column := range rows[0] {
			want := strings.Replace(row[i], "undefined", "null", 1)
			if got := strings.Trim(string(fields[column]), `"`); got != want {
				t.Errorf("%s with %s bytes: %s = %s, want %s", row[0], row[1], column, got, want)
			}
		}
	}
}

func TestSpellingsOfOneType(t *testing.T) {
	for expression, want := range map[string]Bytes{
		" 14 ":                                   16,
		"MPI_2INT":                               8,
		"MPI_Type_vector( 3, 2,\t4, MPI_INT )\n": 24,
		"MPI_Type_create_subarray([4], [2], [1], MPI_ORDER_C, real8)": 16,
		"struct([],[],[])": 0,
	} {
		if parsed, err := Parse(expression); err != nil || parsed.Size() != want {
			t.Errorf("Parse(%q) = %v, %v; want size %d", expression, parsed, err, want)
		}
	}
}

func TestMistakesArePointedAt(t *testing.T) {
	// The bar marks where the caret belongs.
	for marked, want := range map[string]string{
		"|":                                         "expected a type",
		"|60":                                       "ids 0 to 59",
		"|quad":                                     "not a predefined type",
		"int|)":                                     "unexpected text",
		"|vectr(1,1,1,int)":                         "not one of contiguous",
		"vector(3,2,|int)":                          "expected the stride",
		"vector(3,|-2,1,int)":                       "block length must be at least 0",
		"contiguous(|1.5,int)":                      "a whole number",
		"contiguous(2,int|":                         "expected ')'",
		"contiguous(2,|derived)":                    "has no layout",
		"indexed(|1,[1],int)":                       "square brackets",
		"indexed([1,2],|[0],int)":                   "expected 2 displacements",
		"struct([1],[0],|[int,int])":                "expected 1 type",
		"struct([1,1],[0,8],[int,|ub])":             "resized",
		"subarray([4],[2],[1],|row,int)":            "c or fortran",
		"|subarray([4],[2],[3],c,int)":              "do not fit",
		"|subarray([],[],[],c,int)":                 "dimensions",
		"contiguous(|9223372036854775808,char)":     "64 bits",
		"dup(|contiguous(2305843009213693952,int))": "64 bits",
		"|hvector(3,1,4611686018427387904,char)":    "64 bits",
		"|hindexed([1,1],[-9223372036854775807,9],char)":                "64 bits",
		"|resized(9223372036854775807,1,int)":                           "64 bits",
		"|subarray([4294967296,4294967296],[1,1],[0,0],c,int)":          "64 bits",
		strings.Repeat("dup(", 100) + "|" + strings.Repeat("dup(", 1e5): "nest more than 100",
	} {
		_, err := Parse(strings.Replace(marked, "|", "", 1))
		mistake, ok := errors.AsType[*SyntaxError](err)
		if !ok || mistake.Offset != strings.Index(marked, "|") || !strings.Contains(mistake.Message, want) {
			t.Errorf("%.60s: got %v, want %q", marked, err, want)
		}
	}
}

// None of these would finish if its type were expanded.
func TestCostDoesNotDependOnCounts(t *testing.T) {
	const depth = 30
	for _, c := range []struct {
		expression string
		received   Bytes
		elements   Count
	}{
		{"vector(1000000000,1000000,2000000,struct([1,1],[0,8],[int,double]))", 12e14 + 4, 2e14 + 1},
		{"contiguous(1000000000,resized(0,8,vector(1000000000,1,1000000000,double)))", 8e17, 1e17},
		{"hvector(1000000000000000000,1,0,char)", 7, 7},
		{"contiguous(1000000000000000000,contiguous(0,int))", 7, 0},
		{strings.Repeat("hindexed([1,1,1],[0,1,3],", depth) + "short" + strings.Repeat(")", depth), 2e13, 1e13},
	} {
		d, err := Describe(Query{Type: c.expression, Received: &c.received})
		if err != nil || d.GetElements != c.elements || !strings.Contains(d.Text(200), c.elements.String()) {
			t.Errorf("%s: get_elements = %v, %v; want %v", c.expression, d.GetElements, err, c.elements)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range measuredRows(f)[1:] {
		f.Add(row[0], int64(28), int64(2))
	}
	f.Add("hvector(2,1,-9223372036854775800,resized(4,-8,char))", int64(1), int64(1))
	f.Fuzz(func(t *testing.T, expression string, received, count int64) {
		d, err := Describe(Query{Type: expression, Received: new(Bytes(received)), Count: &count})
		if mistake, ok := errors.AsType[*SyntaxError](err); ok && strings.ContainsRune(mistake.Caret()+mistake.Error(), '\x1b') {
			t.Errorf("an escape reaches the terminal: %q", mistake.Caret())
		}
		if err != nil || d.typ == nil {
			return
		}
		d.Text(40)
		if *d.Size < 0 || *d.TrueExtent < 0 || Bytes(d.Elements) > *d.Size || int64(d.GetElements) > received {
			t.Errorf("impossible figures:\n%s", d.Text(80))
		}
		if again, err := Parse(d.Expression); err != nil || again.bounds != d.typ.bounds || again.size != d.typ.size {
			t.Errorf("%q does not read back: %v", d.Expression, err)
		}
	})
}
