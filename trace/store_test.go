package trace

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"rankstep/datatype"
)

// Whether an action fits in its word or goes to the pool, it must come back as it was.
func TestPackThenUnpack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Numbers of every width, often right at a power of two.
	number := func(maxBits int) int64 {
		limit := int64(1) << random.IntN(maxBits+1)
		return []int64{limit, limit - 1, random.Int64N(limit), 0, -limit}[random.IntN(5)]
	}
	c := codec{units: (&reading{dialect: Current}).units(), pooled: map[uint64]Index{}}
	side := func() Side {
		id := datatype.ID(random.IntN(int(datatype.MaxID)+2) - 1)
		return Side{Peer: Rank(number(21)), Tag: Tag(number(24)), Count: number(32), Type: id, Unit: c.unit(id) + datatype.Bytes(random.IntN(9)/8)}
	}
	for range 200_000 {
		var a, back Action
		a.reset([]Kind{Send, Ssend, Bsend, Isend, Issend, Ibsend, Recv, Irecv, SendRecv, Start, Wait, Test, Sleep, Allreduce}[random.IntN(14)], 0)
		a.Flags = Flags(random.IntN(16))
		switch a.Kind {
		case Sleep:
			a.Amount = math.Abs(float64(number(40))) / powersOfTen[random.IntN(16)]
		case Wait, Test:
			a.Key = Key{Rank(number(17)), Rank(number(17)), Tag(number(24))}
		case SendRecv:
			a.Send = side()
			a.Send.Tag = Tag(random.IntN(5) / 4)
			a.Recv = a.Send
			a.Recv.Peer = Rank(number(15))
		case Allreduce:
			a.Send, a.Recv, a.Amount = side(), side(), math.Abs(float64(number(34)))/float64(1+random.IntN(2))
		case Recv, Irecv:
			a.Recv = side()
		default:
			a.Send = side()
		}
		if a.Kind.PostsRequest() {
			a.Key = a.postedKey(3)
		}
		w := c.pack(&a)
		if c.unpack(w, 3, &back); !back.Equal(&a) || w.kind() != a.Kind {
			t.Fatalf("%+v came back as %+v", a, back)
		}
	}
}

func TestLinesThatAllDifferShareThePool(t *testing.T) {
	var text []byte
	for i := range 20_000 {
		text = fmt.Appendf(text, "0 irecv -555 %d %d 0\n0 wait -555 0 %[1]d\n0 sendRecv %[1]d 0 %d 0 0 0\n0 bcast %[1]d 0 0\n0 allreduce 1 %[2]d 0\n", i, 3*i)
	}
	tr, err := Parse("t", string(text))
	if err != nil || tr.Actions() != 100_000 || tr.codec.pool.len > 10 {
		t.Errorf("%d actions take %d places in the pool (%v)", tr.Actions(), tr.codec.pool.len, err)
	}
}

func TestShortRealsEqualStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	taken := 0
	for range 200_000 {
		x := random.Float64() * math.Pow(10, float64(random.IntN(50)-25))
		text := strconv.FormatFloat(x, "efg"[random.IntN(3)], random.IntN(18), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, length := scanShortReal([]byte(text)); length > 0 && (got != want || length != len(text)) {
			t.Fatalf("%s is read as %v", text, got)
		} else if length > 0 {
			taken++
		}
	}
	if taken < 50_000 {
		t.Errorf("the short way took only %d numbers", taken)
	}
	for _, text := range []string{"", ".", "e5", "1e", "1e+", "1e+-2", "1.2.3", "1_0", "0x10", "inf", "1e5x"} {
		if x, ok := parseReal([]byte(text)); ok {
			t.Errorf("%q is read as %v", text, x)
		}
	}
}

func TestQuickPathEqualsTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, r := range []reading{
		{dialect: Current}, {dialect: EarlyTagged, oldTypeIDs: true, typedSends: true},
		{dialect: EarlyTagged, shiftedKeys: true}, {dialect: Untagged},
	} {
		tr := &Trace{reading: r, codec: &codec{}}
		tr.codec.units, tr.codec.pooled = r.units(), map[uint64]Index{}
		l := newLexer(tr.newParser(&r), nil, 0)
		taken := map[Kind]bool{}
		for range 100_000 {
			line := pick("0", "7", "07", "4095") + " " + pick("compute", "send", "isend", "recv", "irecv", "wait", "test", "waitall", "Send")
			for range 1 + random.IntN(5) {
				line += pick(" ", " ", " ", " ", " ", " ", "  ") + pick("0", "1", "6", "26", "53", "60", "-1", "-333", "1e3", "70000", "999999999", "9999999999")
			}
			line += pick("", "", "", " ", "#")
			text := append(make([]byte, 0, 128), line+pick("\n", "\r\n")+"0 init\n"...)
			var quick, slow lexed
			if l.quick(text, &quick) > 0 {
				if l.lexLine(text[:len(line)], &slow); quick != slow {
					t.Fatalf("in the %s dialect %q is %+v, but the quick path gives %+v", r.dialect, line, slow, quick)
				}
				taken[quick.word.kind()] = true
			}
		}
		if r.dialect == Current && len(taken) != 7 {
			t.Errorf("the quick path took only %v", taken)
		}
	}
}

func TestDecodeDoesNotAllocate(t *testing.T) {
	tr, err := Parse("t", "0 compute 5\n0 isend 0 1 2 1\n0 allgatherv 1 1 1 1\n")
	if err != nil {
		t.Fatal(err)
	}
	var a Action
	if n := testing.AllocsPerRun(10, func() {
		for i := range tr.Len(0) {
			tr.Decode(Ref{0, i}, &a)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestManySourcePositions(t *testing.T) {
	var text []byte
	const n = 70_000
	for line := 1; line <= n; line++ {
		text = fmt.Appendf(text, "0 location a.c %d\n0 barrier\n", line)
	}
	tr, err := Parse("t", string(text))
	if err != nil {
		t.Fatal(err)
	}
	for i := range Index(n) {
		if got := tr.Source(Ref{0, i}); got.Line != int(i)+1 {
			t.Fatalf("action %d comes from %v", i, got)
		}
	}
}
