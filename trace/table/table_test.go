package table

import "testing"

func TestLayout(t *testing.T) {
	titled := New("name", "unused", ">time", "note")
	titled.Add("é", "", "1", "first")
	titled.Add("longer", "", "12345")
	kept := &Table{Columns: []Column{{Title: "for", Min: 1}, {Title: "n"}}, Rows: [][]string{{"", "7"}}}
	var bare Table
	bare.Add("a", "b")
	bare.Add()
	bare.Add("ccc", "d", "e")

	for got, want := range map[string]string{
		titled.String():   "name     time  note\né           1  first\nlonger  12345",
		kept.String():     "for  n\n     7",
		bare.Indented():   "  a    b\n  ccc  d  e\n",
		New("a").String(): "",
	} {
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
