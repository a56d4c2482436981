package datatype_test

import (
	"testing"

	"rankstep/datatype"
)

func TestComparePredefinedTypes(t *testing.T) {
	for _, c := range []struct {
		count          datatype.Bytes
		sent, received string
		want           bool
	}{
		{3, "2int", "int", true},
		{5, "int", "2int", true},
		{3, "2float", "float", true},
		{3, "2real", "real", true},
		{4, "real", "2real", true},
		{4, "double", "2double", true},
		{1, "2long", "long", true},
		{1, "float", "float_int", true},
		{1, "long_double", "long_double_int", true},
		{0, "int", "double", true},
		{3, "double_int", "byte", true},
		{3, "packed", "2int", true},
		{3, "short_int", "derived", true},
		{1, "int", "float", false},
		{1, "2int", "long", false},
		{1, "2int", "2float", false},
		{1, "2int", "float_int", false},
		{1, "int", "float_int", false},
		{2, "double", "double_int", false},
		{1, "double_int", "double", false},
		{1, "2long", "long_int", false},
		{1, "c_float_complex", "float", false},
	} {
		sent, knownSent := datatype.Lookup(c.sent)
		received, knownReceived := datatype.Lookup(c.received)
		if !knownSent || !knownReceived {
			t.Fatalf("%s or %s is no type", c.sent, c.received)
		}
		data := datatype.Data{Bytes: c.count * sent.Size(), ID: sent}
		if got := datatype.Compare(data, datatype.Data{ID: received}) == nil; got != c.want {
			t.Errorf("%d %s as %s: compatible is %v, want %v", c.count, c.sent, c.received, got, c.want)
		}
	}
}
