package lesson

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// A Figure is something that the engine has worked out.
type Figure struct {
	Text string
	// Form tells a student how to write it, such as "in ms". It is empty if it cannot be asked for.
	Form string

	// judge fails if a reply is not of its form.
	judge func(reply string) (right bool, err error)
}

// tolerance lets a student round a time, and leave out the small terms.
const tolerance = 0.05

func near(a, b unit.Seconds) bool { return math.Abs(float64(a-b)) <= tolerance*math.Abs(float64(b)) }

func shown(text string) Figure { return Figure{Text: text} }

func seconds(t unit.Seconds) Figure {
	_, scale, _ := strings.Cut(t.Short(), " ")
	if t == 0 {
		scale = "ms" // any other would give the answer away
	}
	return Figure{Text: t.Short(), Form: "in " + scale, judge: func(reply string) (bool, error) {
		given, err := unit.ParseSeconds(reply)
		if err != nil {
			return false, errors.New("give a time, such as 1.5 ms or 200 us")
		}
		// A bare number is in the unit that was asked for, or in seconds like the clocks on the screen.
		scaled, err := unit.ParseSeconds(reply + scale)
		return near(given, t) || err == nil && near(scaled, t), nil
	}}
}

func size(n datatype.Bytes) Figure {
	return Figure{Text: unit.ExactBytes(n), Form: "in bytes", judge: func(reply string) (bool, error) {
		given, err := unit.ParseBytes(strings.NewReplacer(",", "", "bytes", "").Replace(reply))
		if err != nil {
			return false, errors.New("give a number of bytes, such as 800")
		}
		return given == n, nil
	}}
}

func number[N ~int | ~int32 | ~int64](n N) Figure {
	return Figure{Text: unit.Count(n), Form: "a number", judge: func(reply string) (bool, error) {
		given, err := wholeNumbers(strings.ReplaceAll(reply, ",", ""))
		if err != nil || len(given) != 1 {
			return false, errors.New("give one whole number")
		}
		return given[0] == int64(n), nil
	}}
}

func rankSet(ranks []trace.Rank) Figure {
	var names []string
	slices.Sort(ranks)
	for _, r := range ranks {
		names = append(names, fmt.Sprint(r))
	}
	return Figure{Text: strings.Join(names, ", "), Form: "a list of ranks", judge: func(reply string) (bool, error) {
		given, err := wholeNumbers(strings.ReplaceAll(reply, ",", " "))
		if err != nil || len(given) == 0 {
			return false, errors.New("give ranks with spaces between them")
		}
		slices.Sort(given)
		return slices.EqualFunc(slices.Compact(given), ranks, func(n int64, r trace.Rank) bool { return n == int64(r) }), nil
	}}
}

// wholeNumbers reads the numbers among the words of a reply, such as "ranks 1 and 3".
func wholeNumbers(reply string) (numbers []int64, err error) {
	for word := range strings.FieldsSeq(reply) {
		if !strings.ContainsAny(word, "0123456789") {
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

// oneOf is one of a few words, which must begin with different letters.
func oneOf(word string, words ...string) Figure {
	last := len(words) - 1
	form := strings.Join(words[:last], ", ") + " or " + words[last]
	return Figure{Text: word, Form: form, judge: func(reply string) (bool, error) {
		for _, w := range words {
			if strings.HasPrefix(w, strings.ToLower(reply)) {
				return w == word, nil
			}
		}
		return false, errors.New("say " + form)
	}}
}

// fill replaces each {figure} in a text.
func (r *rehearsal) fill(text string) (string, error) {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{")
		if filled.WriteString(before); !found {
			return filled.String(), nil
		}
		if text, found = strings.CutPrefix(rest, "{"); found {
			filled.WriteByte('{')
			continue
		}
		var inside string
		if inside, text, found = strings.Cut(rest, "}"); !found {
			return "", errors.New(`a "{" is not closed on its line; write "{{" for the sign itself`)
		}
		figure, err := r.figure(inside)
		if err != nil {
			return "", err
		}
		filled.WriteString(strings.ReplaceAll(figure.Text, " ", "\u00a0")) // a unit stays with its number
	}
}

func (r *rehearsal) answer(text string) (*Figure, error) {
	inside, opened := strings.CutPrefix(text, "{")
	inside, closed := strings.CutSuffix(inside, "}")
	if !opened || !closed {
		return nil, errors.New("an answer is one figure, such as {total}, so that the engine gives it")
	}
	figure, err := r.figure(inside)
	if err == nil && figure.Form == "" {
		err = fmt.Errorf("%s can be shown, but not asked for", text)
	}
	return &figure, err
}

// figure works out "[was] NAME [LABEL [RANK]]".
func (r *rehearsal) figure(text string) (Figure, error) {
	if r.ctx.Err() != nil {
		return Figure{}, context.Cause(r.ctx)
	}
	words, whatIf := strings.Fields(text), r.state().WhatIf
	if len(words) > 1 && words[0] == "was" {
		words, whatIf = words[1:], ""
	}
	if len(words) == 0 {
		return Figure{}, errors.New("the braces name no figure")
	}
	recipe, known := recipes[words[0]]
	if !known {
		return Figure{}, fmt.Errorf("there is no figure %q; the figures are %s", words[0], strings.Join(slices.Sorted(maps.Keys(recipes)), ", "))
	}
	if len(words)-1 != len(strings.Fields(string(recipe.takes))) {
		return Figure{}, fmt.Errorf("write {%s}, not {%s}", strings.TrimSpace(words[0]+" "+string(recipe.takes)), text)
	}
	facts, err := r.facts(whatIf)
	if err != nil {
		return Figure{}, err
	}
	about := subject{facts: facts}
	if len(words) > 1 {
		if about.ref, known = r.labels[words[1]]; !known {
			return Figure{}, fmt.Errorf("no line of the trace has the label %q", words[1])
		}
		about.action = r.lesson.trace.Action(about.ref)
	}
	if len(words) > 2 {
		ranks := r.lesson.trace.Ranks()
		if about.member, err = strconv.Atoi(words[2]); err != nil || about.member < 0 || about.member >= ranks {
			return Figure{}, fmt.Errorf("expected a rank from 0 to %d, found %q", ranks-1, words[2])
		}
	}
	figure, err := recipe.work(&about)
	if err != nil {
		return Figure{}, fmt.Errorf("{%s}: %w", text, err)
	}
	return figure, nil
}
