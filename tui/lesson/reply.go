package lesson

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/trace/unit"
)

// tolerance lets a student round a time, and leave out the small terms.
const tolerance = 0.05

var (
	hedge     = regexp.MustCompile(`(?i)^(~|≈|about|around|roughly|approx\w*\.?) *`)
	timeUnit  = regexp.MustCompile(`(milli|micro|nano|[mµun]?)(seconds?|secs?)$`)
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\D|$)`)
	rankSpan  = regexp.MustCompile(`^(\d\d?)-(\d\d?)$`)
	negation  = regexp.MustCompile(`\b(no|not|never|cannot)\b|n['’]t\b`)

	numerals = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	prefixes = strings.NewReplacer("milli", "m", "micro", "u", "nano", "n")
	// stems has the beginnings of the words that mean each answer.
	stems = map[string][]string{
		"finishes":   {"finish", "complet", "succe", "work"},
		"hangs":      {"hang", "deadlock", "stuck", "block"},
		"aborts":     {"abort", "crash", "error", "truncat"},
		"eager":      {"eager", "buffered"},
		"rendezvous": {"rendez"},
	}
)

// normalize takes from a reply what people put around an answer, and turns a numeral at its start into digits.
func normalize(reply string) string {
	reply = hedge.ReplaceAllString(strings.TrimRight(reply, ".!? "), "")
	first, _, _ := strings.Cut(reply, " ")
	if n := slices.Index(numerals, strings.ToLower(first)); n >= 0 {
		return strconv.Itoa(n) + reply[len(first):]
	}
	return reply
}

// judgeTime accepts any fair reading of a reply. A comma may be a decimal sign or part thousands,
// and a bare number is in the unit that was asked for, or in seconds like the clocks on the screen.
func judgeTime(reply string, t unit.Seconds, scale string) (bool, error) {
	reply = prefixes.Replace(timeUnit.ReplaceAllString(strings.ToLower(reply), "${1}s"))
	if reply == "none" || reply == "no time" {
		reply = "0"
	}
	readings := []string{strings.Replace(reply, ",", ".", 1)}
	if thousands.MatchString(reply) {
		readings = append(readings, strings.ReplaceAll(reply, ",", ""))
	}
	unclear := errors.New("give a time, such as 1.5 ms or 200 us")
	for _, reading := range readings {
		for _, text := range []string{reading, reading + scale} {
			given, err := unit.ParseSeconds(text)
			if err != nil {
				continue
			}
			unclear = nil
			if math.Abs(float64(given-t)) <= tolerance*math.Abs(float64(t)) {
				return true, nil
			}
		}
	}
	return false, unclear
}

func judgeSize(reply string, n datatype.Bytes) (bool, error) {
	given, err := unit.ParseBytes(strings.NewReplacer(",", "", "bytes", "", "Bytes", "", "byte", "").Replace(reply))
	if err != nil {
		return false, errors.New("give a number of bytes, such as 800")
	}
	return given == n, nil
}

func judgeNumber(reply string, n int64) (bool, error) {
	given, err := wholeNumbers(strings.ReplaceAll(reply, ",", ""))
	if err != nil || len(given) != 1 {
		return false, errors.New("give one whole number")
	}
	return given[0] == n, nil
}

// judgeRanks takes a list in any order, a chain of arrows, or a span such as 1-3.
func judgeRanks(reply string, sorted []int64) (bool, error) {
	given, err := wholeNumbers(strings.NewReplacer(",", " ", "->", " ", "→", " ").Replace(reply))
	if err != nil || len(given) == 0 {
		return false, errors.New("give ranks with spaces between them")
	}
	slices.Sort(given)
	return slices.Equal(slices.Compact(given), sorted), nil
}

// wholeNumbers reads the numbers among the words of a reply, such as "ranks 1-3 and 5".
func wholeNumbers(reply string) (numbers []int64, err error) {
	for word := range strings.FieldsSeq(reply) {
		if !strings.ContainsAny(word, "0123456789") {
			continue
		}
		if ends := rankSpan.FindStringSubmatch(word); ends != nil {
			first, _ := strconv.ParseInt(ends[1], 10, 64)
			last, _ := strconv.ParseInt(ends[2], 10, 64)
			for n := min(first, last); n <= max(first, last); n++ {
				numbers = append(numbers, n)
			}
			continue
		}
		n, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

// chosen finds the one of some answers that a reply shortens, or means by one of its words.
// A denial, such as "it does not hang", chooses none.
func chosen(reply string, answers []string) (answer string, clear bool) {
	reply = strings.ToLower(reply)
	meant := slices.DeleteFunc(slices.Clone(answers), func(answer string) bool {
		return !strings.HasPrefix(answer, reply) &&
			!slices.ContainsFunc(stems[answer], func(stem string) bool { return strings.Contains(" "+reply, " "+stem) })
	})
	if len(meant) != 1 || negation.MatchString(reply) {
		return "", false
	}
	return meant[0], true
}
