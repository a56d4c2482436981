package datatype

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDarrayHoldsTheCellsThatItsRankOwns(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		var sizes, grid, blocks [2]int
		var distributions, arguments [2]string
		for i := range sizes {
			sizes[i], grid[i], arguments[i] = 1+r.IntN(9), 1+r.IntN(3), "default"
			distributions[i] = []string{"block", "cyclic", "none"}[r.IntN(3)]
			defaults := map[string]int{"block": (sizes[i]-1)/grid[i] + 1, "cyclic": 1, "none": sizes[i]}
			blocks[i] = defaults[distributions[i]]
			if distributions[i] != "none" && r.IntN(2) == 0 {
				blocks[i] += r.IntN(3)
				arguments[i] = fmt.Sprint(blocks[i])
			}
		}
		rank, fast := r.IntN(grid[0]*grid[1]), r.IntN(2)
		var want []Element
		for n := range sizes[0] * sizes[1] {
			var cell [2]int
			cell[fast], cell[1-fast] = n%sizes[fast], n/sizes[fast]
			if cell[0]/blocks[0]%grid[0]*grid[1]+cell[1]/blocks[1]%grid[1] == rank {
				want = append(want, Element{Int, Bytes(4 * n)})
			}
		}
		text := fmt.Sprintf("darray(%d,%d,%s,%s,%s,%s,%s,int)", grid[0]*grid[1], rank, listOf(sizes[:]),
			listOf(distributions[:]), listOf(arguments[:]), listOf(grid[:]), []string{"fortran", "c"}[fast])
		got, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		elements := slices.Collect(got.Elements())
		if !slices.Equal(elements, want) || got.Bounds() != (Span{0, Bytes(4 * sizes[0] * sizes[1])}) {
			t.Fatalf("%s: got %v in %v, want %v", text, elements, got.Bounds(), want)
		}
	}
}

func TestDarrayRefusesWhatMPIDoes(t *testing.T) {
	for _, text := range []string{
		"darray(4,0,[8],[block],[default],[2],c,int)",
		"darray(2,2,[8],[block],[default],[2],c,int)",
		"darray(2,0,[8],[block],[3],[2],c,int)",
		"darray(2,0,[8],[cyclic],[0],[2],c,int)",
		"darray(2,0,[8],[striped],[1],[2],c,int)",
		"darray(2,0,[8,8],[block],[1],[2],c,int)",
		"darray(1,0,[],[],[],[],c,int)",
	} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}
