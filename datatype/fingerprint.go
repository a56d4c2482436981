package datatype

import (
	"math/big"
	"sort"
)

// A fingerprint stands for a sequence of basic elements, however its constructors group them. It is the
// sequence read as the digits of a number, modulo a prime, as in Karp and Rabin's string search.
//
// Walking two types side by side takes exponential time where their runs never line up, as with (a,b)
// repeated against a, then (b,a) repeated. Fingerprints are joined and repeated run by run instead. Equal
// sequences always have equal ones. Others of n elements share one for at most n of the 2^127 bases.
type fingerprint struct {
	length int64
	value  *big.Int
	shift  *big.Int // the base to the power of the length
}

var (
	modulus = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 127), big.NewInt(1))
	base, _ = new(big.Int).SetString("31415926535897932384626433832795028841", 10)

	noElements = fingerprint{0, big.NewInt(0), big.NewInt(1)}
)

func (f fingerprint) equal(other fingerprint) bool { return f.value.Cmp(other.value) == 0 }

func (f fingerprint) then(next fingerprint) fingerprint {
	if f.length == 0 {
		return next
	}
	value, shift := new(big.Int).Mul(f.value, next.shift), new(big.Int).Mul(f.shift, next.shift)
	value.Add(value, next.value)
	return fingerprint{f.length + next.length, value.Mod(value, modulus), shift.Mod(shift, modulus)}
}

func (f fingerprint) times(n int64) fingerprint {
	if n == 0 {
		return noElements
	}
	half := f.times(n / 2)
	if n%2 == 1 {
		return half.then(half).then(f)
	}
	return half.then(half)
}

// A fingerprinter visits each type once, however many others contain it.
type fingerprinter struct {
	// prefixes has the fingerprints of a type's first 0, 1, 2 and more runs.
	prefixes map[*Type][]fingerprint
	// realIsFloat is needed beside 2float, which is also MPI_2REAL.
	realIsFloat bool
}

func newFingerprinter(realIsFloat bool) *fingerprinter {
	return &fingerprinter{map[*Type][]fingerprint{}, realIsFloat}
}

// ofCopy is the fingerprint of one copy of a type that holds data.
func (f *fingerprinter) ofCopy(t *Type) fingerprint {
	if t.isBasic() {
		id := t.id
		if id == fortranReal && f.realIsFloat {
			id = Float
		}
		return fingerprint{1, big.NewInt(int64(id)), base}
	}
	if f.prefixes[t] == nil {
		prefixes := []fingerprint{noElements}
		for i, r := range t.runs {
			prefixes = append(prefixes, prefixes[i].then(f.ofCopy(r.of).times(r.count)))
		}
		f.prefixes[t] = prefixes
	}
	return f.prefixes[t][len(t.runs)]
}

// ofFirst is the fingerprint of the first n elements in an endless array of t.
func (f *fingerprinter) ofFirst(t *Type, n int64) fingerprint {
	first := f.ofCopy(t).times(n / t.elements)
	for n %= t.elements; n > 0; n %= t.elements {
		prefixes := f.prefixes[t]
		whole := sort.Search(len(t.runs), func(i int) bool { return prefixes[i+1].length > n })
		t, n = t.runs[whole].of, n-prefixes[whole].length
		first = first.then(prefixes[whole]).then(f.ofCopy(t).times(n / t.elements))
	}
	return first
}
