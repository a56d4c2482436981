package setting

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(text, choice) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%q is not supported; use %s", text, wording.Or(choices))
	}
}

var (
	switchedOn  = []string{"yes", "on", "true", "1"}
	switchedOff = []string{"no", "off", "false", "0"}
)

func parseSwitch(text string) (bool, error) {
	word := strings.ToLower(text)
	on := slices.Contains(switchedOn, word)
	if !on && !slices.Contains(switchedOff, word) {
		return false, fmt.Errorf("%q is neither yes nor no", text)
	}
	return on, nil
}

func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(number >= 0) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("%q is not a number from 0 up", text)
	}
	return number, nil
}

func positive[T ~float64](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err == nil && value == 0 {
			err = fmt.Errorf("%q is not above 0", text)
		}
		return value, err
	}
}

// constant is a factor for every size. A message has at least its header, so no size is 0.
func constant(value float64) Factors { return Factors{{0, value}} }

// parseFactors reads one number, or SIZE:FACTOR;SIZE:FACTOR.
func parseFactors(text string) (Factors, error) {
	if !strings.Contains(text, ":") {
		value, err := parseNumber(text)
		return constant(value), err
	}
	pieces, err := parsePieces(text, "SIZE:FACTOR", parseNumber)
	var factors Factors
	for _, p := range pieces {
		factors = append(factors, Factor{p.above, p.values[0]})
	}
	return factors, err
}

// parseOverheads reads one time, or SIZE:SECONDS:SECONDS_PER_BYTE;…
func parseOverheads(text string) (Overheads, error) {
	if !strings.Contains(text, ":") {
		seconds, err := unit.ParseSeconds(text)
		return Overheads{{Fixed: seconds}}, err
	}
	pieces, err := parsePieces(text, "SIZE:SECONDS:SECONDS_PER_BYTE", parseCoefficient)
	var overheads Overheads
	for _, p := range pieces {
		overheads = append(overheads, Overhead{p.above, p.values[0], p.values[1]})
	}
	return overheads, err
}

// parseCoefficient reads a time that may be negative, as a line fitted to measurements can have.
func parseCoefficient(text string) (unit.Seconds, error) {
	size, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	value, err := unit.ParseSeconds(size)
	if negative {
		value = -value
	}
	return value, err
}

// A piece is the values that hold above one size.
type piece[T any] struct {
	above  datatype.Bytes
	values []T
}

// parsePieces reads pieces of the given form, and sorts them by size. Like SimGrid, it lets a piece
// have spare values.
func parsePieces[T any](text, form string, parse func(string) (T, error)) ([]piece[T], error) {
	var pieces []piece[T]
	for written := range strings.SplitSeq(strings.Trim(text, "; \t\n"), ";") {
		fields := strings.Split(written, ":")
		if len(fields) <= strings.Count(form, ":") {
			return nil, fmt.Errorf("%q is not of the form %s", written, form)
		}
		above, err := unit.ParseBytes(fields[0])
		if err != nil {
			return nil, err
		}
		p := piece[T]{above, make([]T, len(fields)-1)}
		for i := range p.values {
			p.values[i], err = parse(fields[i+1])
			if err != nil {
				return nil, err
			}
		}
		pieces = append(pieces, p)
	}
	slices.SortStableFunc(pieces, func(a, b piece[T]) int { return cmp.Compare(a.above, b.above) })
	return pieces, nil
}
