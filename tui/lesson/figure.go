package lesson

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// A Figure is something that the engine has worked out.
type Figure struct {
	Text string
	// Form tells a student how to write it, such as "in ms". It is empty if it cannot be asked for.
	Form string

	// judge fails if a reply is not of its form.
	judge func(reply string) (right bool, err error)
}

func shown(text string) Figure { return Figure{Text: text} }

func seconds(t unit.Seconds) Figure {
	scale := t.Unit()
	if t == 0 {
		scale = "ms" // any other would give the answer away
	}
	return Figure{t.Short(), "in " + scale, func(reply string) (bool, error) { return judgeTime(reply, t, scale) }}
}

func size(n datatype.Bytes) Figure {
	return Figure{unit.ExactBytes(n), "in bytes", func(reply string) (bool, error) { return judgeSize(reply, n) }}
}

func number[N ~int | ~int32 | ~int64](n N) Figure {
	judge := func(reply string) (bool, error) { return judgeNumber(reply, int64(n)) }
	return Figure{wording.Count(n), "a number", judge}
}

func rankSet(ranks []trace.Rank) Figure {
	var names []string
	var numbers []int64
	for _, r := range slices.Sorted(slices.Values(ranks)) {
		names, numbers = append(names, fmt.Sprint(r)), append(numbers, int64(r))
	}
	judge := func(reply string) (bool, error) { return judgeRanks(reply, numbers) }
	return Figure{strings.Join(names, ", "), "a list of ranks", judge}
}

// oneOf is one of a few words, which must begin with different letters.
func oneOf(word string, words ...string) Figure {
	form := wording.Or(words)
	return Figure{word, form, func(reply string) (bool, error) {
		if answer, clear := chosen(reply, words); clear {
			return answer == word, nil
		}
		return false, errors.New("say " + form)
	}}
}

// fill replaces each {figure} in a text.
func (r *validator) fill(text string) (string, error) {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{")
		filled.WriteString(before)
		if !found {
			return filled.String(), nil
		}
		if strings.HasPrefix(rest, "{") {
			filled.WriteByte('{')
			text = rest[1:]
			continue
		}
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return "", errors.New(`a "{" is not closed on its line; write "{{" for the sign itself`)
		}
		figure, err := r.figure(inside)
		if err != nil {
			return "", err
		}
		filled.WriteString(strings.ReplaceAll(figure.Text, " ", "\u00a0")) // a unit stays with its number
		text = after
	}
}

func (r *validator) answer(text string) (*Figure, error) {
	inside, opened := strings.CutPrefix(text, "{")
	inside, closed := strings.CutSuffix(inside, "}")
	if !opened || !closed {
		return nil, errors.New("an answer is one figure, such as {total}, or the letter of a choice")
	}
	figure, err := r.figure(inside)
	if err == nil && figure.Form == "" {
		err = fmt.Errorf("%s can be shown, but not asked for", text)
	}
	return &figure, err
}

// figure works out "[was] NAME [LABEL [RANK]]".
func (r *validator) figure(text string) (Figure, error) {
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
	kind, known := figureKinds[words[0]]
	if !known {
		return Figure{}, fmt.Errorf("there is no figure %q; the figures are %s", words[0],
			strings.Join(slices.Sorted(maps.Keys(figureKinds)), ", "))
	}
	if len(words)-1 != len(strings.Fields(string(kind.takes))) {
		return Figure{}, fmt.Errorf("write {%s}, not {%s}", strings.TrimSpace(words[0]+" "+string(kind.takes)), text)
	}
	fullReplay, err := r.replayUnder(whatIf)
	if err != nil {
		return Figure{}, err
	}
	about := subject{fullReplay: fullReplay}
	if len(words) > 1 {
		about.ref, known = r.labels[words[1]]
		if !known {
			return Figure{}, fmt.Errorf("no line of the trace has the label %q", words[1])
		}
		about.action = r.lesson.trace.Action(about.ref)
	}
	if len(words) > 2 {
		ranks := r.lesson.trace.Ranks()
		about.member, err = strconv.Atoi(words[2])
		if err != nil || about.member < 0 || about.member >= ranks {
			return Figure{}, fmt.Errorf("expected a rank from 0 to %d, found %q", ranks-1, words[2])
		}
	}
	figure, err := kind.compute(&about)
	if err != nil {
		return Figure{}, fmt.Errorf("{%s}: %w", text, err)
	}
	return figure, nil
}
