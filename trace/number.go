package trace

import (
	"bytes"
	"math"
	"strconv"
)

// parseDigits reads up to 18 digits after an optional minus sign: nearly every field of a trace.
func parseDigits(field []byte) (n int64, ok bool) {
	digits := field
	if len(field) > 0 && field[0] == '-' {
		digits = field[1:]
	}
	if len(digits) == 0 || len(digits) > 18 {
		return 0, false
	}
	for _, c := range digits {
		if c -= '0'; c > 9 {
			return 0, false
		}
		n = n*10 + int64(c)
	}
	if len(digits) < len(field) {
		n = -n
	}
	return n, true
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// parseShortReal reads an unsigned decimal whose digits and power of ten are both exact
// in a float64, so that one multiplication or division rounds as strconv would. Half the
// lines of a recording are such numbers, and this is several times faster.
func parseShortReal(field []byte) (x float64, ok bool) {
	var mantissa uint64
	digits, point, i := 0, -1, 0
	for ; i < len(field); i++ {
		if c := field[i] - '0'; c <= 9 {
			mantissa = mantissa*10 + uint64(c)
			digits++
		} else if field[i] == '.' && point < 0 {
			point = digits
		} else {
			break
		}
	}
	if digits == 0 || digits > 15 {
		return 0, false
	}
	exponent := int64(0)
	if i < len(field) {
		if field[i] != 'e' || i+1 == len(field) {
			return 0, false
		}
		if i++; field[i] == '+' && i+1 < len(field) && field[i+1] != '-' {
			i++
		}
		if exponent, ok = parseDigits(field[i:]); !ok {
			return 0, false
		}
	}
	if point >= 0 {
		exponent -= int64(digits - point)
	}
	switch {
	case exponent >= int64(len(powersOfTen)) || -exponent >= int64(len(powersOfTen)):
		return 0, false
	case exponent < 0:
		return float64(mantissa) / powersOfTen[-exponent], true
	}
	return float64(mantissa) * powersOfTen[exponent], true
}

// parseReal reads a finite decimal number.
func parseReal(field []byte) (x float64, ok bool) {
	if x, ok = parseShortReal(field); ok {
		return x, true
	}
	if bytes.ContainsAny(field, "_xXiInN") { // strconv also takes 1_000, 0x10, inf and nan
		return 0, false
	}
	x, err := strconv.ParseFloat(string(field), 64)
	if x == 0 {
		x = 0 // not -0
	}
	return x, err == nil
}

// parseWhole reads a rank, a tag or an id, which may be written as 3, 3.0 or 3e0.
func parseWhole(field []byte) (int32, bool) {
	if n, ok := parseDigits(field); ok {
		return int32(n), n == int64(int32(n))
	}
	x, ok := parseReal(field)
	return int32(x), ok && x == math.Trunc(x) && math.Abs(x) <= math.MaxInt32
}

// parseCount reads a count and drops its fraction, as SimGrid does. What overflows
// comes back as a count past every limit.
func parseCount(field []byte) (int64, bool) {
	if n, ok := parseDigits(field); ok {
		return n, true
	}
	// The recorder prints a negative count as an unsigned number.
	if n, err := strconv.ParseUint(string(field), 10, 64); err == nil && n > math.MaxUint64-math.MaxInt32 {
		return int64(n), true
	}
	x, ok := parseReal(field)
	return int64(max(min(x, 1<<62), -1<<62)), ok
}
