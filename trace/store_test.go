package trace

import (
	"math"
	"math/rand/v2"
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
	c := &NewBuilder("t", nil, nil, typeSizes()).packer
	side := func() Side {
		id := datatype.ID(random.IntN(int(datatype.MaxID)+2) - 1)
		return Side{Peer: Rank(number(21)), Tag: Tag(number(24)), Count: number(32), Type: id, Unit: c.units.Of(id) + datatype.Bytes(random.IntN(9)/8)}
	}
	for range 200_000 {
		var a, back Action
		a.Reset([]Kind{Send, Ssend, Bsend, Isend, Issend, Ibsend, Recv, Irecv, SendRecv, Start, Wait, Test, Sleep, Allreduce}[random.IntN(14)], 0)
		a.Flags = Flags(random.IntN(16))
		switch a.Kind {
		case Sleep:
			a.Amount = math.Abs(float64(number(40))) / math.Pow10(random.IntN(16))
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
			a.Key = a.PostedKey(3)
		}
		w := c.pack(&a)
		c.unpack(w, 3, &back)
		if !back.Equal(&a) || w.Kind() != a.Kind {
			t.Fatalf("%+v came back as %+v", a, back)
		}
	}
}

func typeSizes() (units Units) {
	for id := range datatype.MaxID + 1 {
		units[id+1] = id.Size()
	}
	return units
}

func TestActionsThatAllDifferShareThePool(t *testing.T) {
	b := NewBuilder("t", nil, nil, typeSizes())
	for i := range int64(20_000) {
		side := func(peer Rank, tag, count int64) Side { return Side{Peer: peer, Tag: Tag(tag), Count: count, Unit: 8} }
		b.Pack(&Action{Kind: Irecv, Send: NoSide, Recv: side(AnySource, i, 3*i)})
		b.Pack(&Action{Kind: Wait, Key: Key{AnySource, 0, Tag(i)}})
		b.Pack(&Action{Kind: SendRecv, Send: side(0, 0, i), Recv: side(0, 0, 3*i)})
		b.Pack(&Action{Kind: Bcast, Send: side(NullPeer, 0, i), Recv: side(NullPeer, 0, i)})
		b.Pack(&Action{Kind: Allreduce, Send: side(NullPeer, 0, 1), Recv: side(NullPeer, 0, 1), Amount: float64(3 * i)})
	}
	if n := b.codec.pool.Len; n == 0 || n > 10 {
		t.Errorf("100,000 actions take %d places in the pool", n)
	}
}
