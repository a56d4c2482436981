package datatype

import "testing"

func TestEveryIDIsFoundByItsName(t *testing.T) {
	for id := Derived; id <= MaxID; id++ {
		if found, ok := Lookup(id.String()); !ok || found != id || !id.Valid() {
			t.Errorf("Lookup(%q) = %d, %v; want %d", id, found, ok, id)
		}
	}
	for name, want := range map[string]ID{"MPI_DOUBLE_PRECISION": 0, "Integer": 1, "logical4": 23, "2real": 35} {
		if found, ok := Lookup(name); !ok || found != want {
			t.Errorf("Lookup(%q) = %d, %v; want %d", name, found, ok, want)
		}
	}
	if _, ok := Lookup("quad"); ok || ID(60).Valid() || ID(-2).Valid() {
		t.Error("an unknown name or id was accepted")
	}
}

func TestSimGridDepartsFromTheStandardInSixSizes(t *testing.T) {
	departures := map[ID][2]Bytes{31: {16, 12}, 32: {16, 12}, 33: {8, 6}, 44: {16, 32}, 45: {4, 1}, 50: {32, 20}}
	for id := range MaxID + 1 {
		got := [2]Bytes{id.Size(), id.Type().Size()}
		if want, departs := departures[id]; departs && got != want || !departs && got[0] != got[1] {
			t.Errorf("%v: SimGrid's size and MPI's are %v", id, got)
		}
	}
}

func TestOldNumbering(t *testing.T) {
	for old, want := range map[ID]string{-1: "derived", 50: "long_double_int", 51: "ub", 53: "packed", 55: "count"} {
		if id, ok := FromOldNumbering(old); !ok || id.String() != want {
			t.Errorf("FromOldNumbering(%d) = %v, %v; want %s", old, id, ok, want)
		}
	}
	if _, ok := FromOldNumbering(56); ok {
		t.Error("56 is past the old ids")
	}
}

func TestReplayableRuleBothWays(t *testing.T) {
	const unsigned, derivedSize = ID(11), 24
	derived, _ := Parse("contiguous(3,double)")
	for _, c := range []struct {
		generation Generation
		id         ID
		want       Written
		bytes      Bytes
	}{
		{Until319, Double, Written{5, 0}, 40},
		{From320To328, Double, Written{5, 0}, 40},
		{Until319, unsigned, Written{20, -1}, 20},
		{From320To328, unsigned, Written{20, 11}, 20},
		{Since329, unsigned, Written{5, 11}, 20},
		{From320To328, Derived, Written{120, -1}, 120},
		{Since329, Derived, Written{5, -1}, 120},
	} {
		written, err := c.generation.Write(5, c.id, derivedSize)
		if err != nil || written != c.want {
			t.Errorf("%v writes 5 × %v as %v, %v; want %v", c.generation, c.id, written, err, c.want)
		}
		if reading, err := c.generation.Read(c.want, derived); err != nil || !reading.Known || reading.Bytes != c.bytes {
			t.Errorf("%v reads %v as %+v, %v; want %d bytes", c.generation, c.want, reading, err, c.bytes)
		}
	}
	if reading, _ := Since329.Read(Written{5, Derived}, nil); reading.Known {
		t.Errorf("a derived type with no definition got a size: %+v", reading)
	}
	if _, err := Until319.Write(1<<62, unsigned, 0); err != ErrOverflow {
		t.Errorf("writing 2^64 bytes: %v", err)
	}
}
