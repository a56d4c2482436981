package syntax

import (
	"bytes"
	"math"
	"strconv"
)

// ParseDigits reads up to 18 digits after an optional minus sign: nearly every field of a trace.
func ParseDigits(field []byte) (n int64, ok bool) {
	digits := field
	if len(field) > 0 && field[0] == '-' {
		digits = field[1:]
	}
	if len(digits) == 0 || len(digits) > 18 {
		return 0, false
	}
	for _, c := range digits {
		c -= '0'
		if c > 9 {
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

// ScanShortReal reads an unsigned decimal at the start of text, if its digits and its power
// of ten are both exact in a float64, so that one multiplication or division rounds as
// strconv would. Half the lines of a recording are such numbers, and this is several
// times faster. The length is 0 for any other number.
func ScanShortReal(text []byte) (x float64, length int) {
	var mantissa int64
	i, exponent := 0, 0
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + int64(text[i]-'0')
	}
	digits := i
	if i < len(text) && text[i] == '.' {
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + int64(text[i]-'0')
			exponent--
		}
		digits -= exponent
	}
	if i+1 < len(text) && text[i] == 'e' {
		sign := 1
		i++
		if text[i] == '-' {
			sign, i = -1, i+1
		} else if text[i] == '+' {
			i++
		}
		power, end := ScanDigits(text, i)
		if end == i {
			return 0, 0
		}
		exponent, i = exponent+sign*int(power), end
	}
	switch {
	case digits == 0 || digits > 15 || max(exponent, -exponent) >= len(powersOfTen):
		return 0, 0
	case exponent < 0:
		return float64(mantissa) / powersOfTen[-exponent], i
	}
	return float64(mantissa) * powersOfTen[exponent], i
}

// ParseReal reads a finite decimal number.
func ParseReal(field []byte) (x float64, ok bool) {
	if x, length := ScanShortReal(field); length > 0 && length == len(field) {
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

// ParseWhole reads a rank, a tag or an id, which may be written as 3, 3.0 or 3e0.
func ParseWhole(field []byte) (int32, bool) {
	if n, ok := ParseDigits(field); ok {
		return int32(n), n == int64(int32(n))
	}
	x, ok := ParseReal(field)
	return int32(x), ok && x == math.Trunc(x) && math.Abs(x) <= math.MaxInt32
}

// ParseCount reads a count and drops its fraction, as SimGrid does. What overflows
// comes back as a count past every limit.
func ParseCount(field []byte) (int64, bool) {
	if n, ok := ParseDigits(field); ok {
		return n, true
	}
	// The recorder prints a negative count as an unsigned number.
	if n, err := strconv.ParseUint(string(field), 10, 64); err == nil && n > math.MaxUint64-math.MaxInt32 {
		return int64(n), true
	}
	x, ok := ParseReal(field)
	return int64(max(min(x, 1<<62), -1<<62)), ok
}

// ScanDigits reads up to nine digits at i, and returns the position after them.
func ScanDigits(text []byte, i int) (n int64, end int) {
	for limit := min(len(text), i+9); i < limit && text[i]-'0' <= 9; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	return n, i
}
