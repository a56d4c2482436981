package lesson

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"rankstep/trace/wording"
)

// choiceLetters name the choices of a question, and are the keys that answer it.
const choiceLetters = "abcde"

var (
	// choiceLine begins a choice in a question, and in the explanation why that choice is wrong.
	choiceLine = regexp.MustCompile(`^ *([A-Za-z])\) +(.*)$`)
	oneLetter  = regexp.MustCompile(`^([A-Za-z])\)?$`)
)

// A Choice is one answer that a question offers.
type Choice struct {
	Letter, Text string
	// WhyNot is what a student reads who picks it. The right choice has none.
	WhyNot string
}

// A lettered passage runs from a line such as "a) text" to the next.
type lettered struct {
	letter string
	lines  []line
}

// cutLettered parts lines into what comes first, and the lettered passages.
func cutLettered(lines []line) (lead []line, passages []lettered) {
	for _, l := range lines {
		if match := choiceLine.FindStringSubmatch(l.text); match != nil {
			passages = append(passages, lettered{strings.ToLower(match[1]), []line{{l.number, match[2]}}})
		} else if n := len(passages); n > 0 {
			passages[n-1].lines = append(passages[n-1].lines, line{l.number, strings.TrimSpace(l.text)})
		} else {
			lead = append(lead, l)
		}
	}
	return lead, passages
}

// multipleChoice fills in a page whose answer is the letter right.
func (r *validator) multipleChoice(page *Page, written *draftPage, right string) {
	question, offered := cutLettered(written.text)
	explanation, reasons := cutLettered(written.explanation)
	page.Text, page.Explanation = r.prose(question), r.prose(explanation)
	if len(offered) < 2 || len(offered) > len(choiceLetters) {
		r.log.add(written.answer.number, `answer: a letter needs 2 to %d lines above it, such as "a) text"; found %d`,
			len(choiceLetters), len(offered))
		return
	}
	letters := strings.Split(choiceLetters[:len(offered)], "")
	for i, choice := range offered {
		if choice.letter != letters[i] {
			r.log.add(choice.lines[0].number, "choice: expected %s), found %s)", letters[i], choice.letter)
			return
		}
		page.Choices = append(page.Choices, Choice{Letter: choice.letter, Text: r.prose(choice.lines)})
	}
	if !slices.Contains(letters, right) {
		r.log.add(written.answer.number, "answer: expected %s, found %q", wording.Or(letters), right)
		return
	}
	page.Answer = new(letterOf(right, letters))
	if page.Text == "" {
		r.log.add(offered[0].lines[0].number, "choice: a question must come before the choices")
	}
	if page.Explanation == "" {
		r.log.add(written.answer.number, "answer: why %s) is right must follow, with no letter before it", right)
	}
	for _, reason := range reasons {
		i := slices.Index(letters, reason.letter)
		if i < 0 || reason.letter == right || page.Choices[i].WhyNot != "" {
			r.log.add(reason.lines[0].number, "explanation: %s) is no wrong choice, or has one already", reason.letter)
			continue
		}
		page.Choices[i].WhyNot = r.prose(reason.lines)
	}
	for i, choice := range page.Choices {
		if choice.Letter != right && choice.WhyNot == "" {
			r.log.add(offered[i].lines[0].number, `choice: below the answer, a line "%s) text" must say why not`,
				choice.Letter)
		}
	}
}

func letterOf(right string, letters []string) Figure {
	form := wording.Or(letters)
	return Figure{right, form, func(reply string) (bool, error) {
		if !slices.Contains(letters, letterIn(reply)) {
			return false, errors.New("the choices are " + form)
		}
		return letterIn(reply) == right, nil
	}}
}

// letterIn is "b" for "b" and for "B)", and "" for a text that is no single letter.
func letterIn(text string) string {
	if match := oneLetter.FindStringSubmatch(text); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// choice is the choice that a text names, if it names one.
func (page *Page) choice(text string) (Choice, bool) {
	i := slices.IndexFunc(page.Choices, func(c Choice) bool { return c.Letter == letterIn(normalize(text)) })
	if i < 0 {
		return Choice{}, false
	}
	return page.Choices[i], true
}
