package datatype

import (
	"strings"
	"testing"
)

func TestTrueBoundsShowOnlyWhereTheyDiffer(t *testing.T) {
	for expression, shown := range map[string]bool{"vector(3,2,4,int)": false, "resized(0,16,int)": true} {
		d, err := Describe(Query{Type: expression})
		if err != nil {
			t.Fatal(err)
		}
		if text := d.Text(80); strings.Contains(text, "true bounds") != shown {
			t.Errorf("true bounds should show: %v, in\n%s", shown, text)
		}
	}
}
