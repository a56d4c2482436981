package lesson

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"rankstep/trace/wording"
)

// A draft is a lesson as it is written.
type draft struct {
	title, about string
	// trace is the file with all but the actions blanked, so that they keep their line numbers.
	trace string
	// labels has the line of each labelled action.
	labels map[string]int
	pages  []*draftPage
}

type draftPage struct {
	heading           line
	text, explanation []line
	answer, hide      *line
	// setup has the start and view lines, and task the press and type lines.
	setup, task []directive
}

type line struct {
	number int
	text   string
}

// A directive is a line "name: text" of a page.
type directive struct {
	name string
	line
}

var directiveNames = []string{"start", "view", "hide", "answer", "press", "type"}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\t", "    ")
	// named fits a directive, and an action with a label.
	named = regexp.MustCompile(`^(\pL[\pL\d_-]*) ?: *(.*)$`)
)

type parser struct {
	draft
	log     *mistakes
	actions []string // by line
	count   int
	// traceLine is where the trace's heading stands, and page is nil outside a page.
	traceLine int
	page      *draftPage
}

func parse(text string, log *mistakes) *draft {
	lines := strings.Split(lineEnds.Replace(text), "\n")
	p := parser{draft: draft{labels: map[string]int{}}, log: log, actions: make([]string, len(lines))}
	for i, text := range lines {
		l := line{i + 1, strings.TrimRight(text, " ")}
		if len(text) > maxLine {
			log.add(l.number, "a line has at most %d bytes", maxLine)
			return &p.draft
		}
		if !utf8.ValidString(text) {
			log.add(l.number, "this line is not UTF-8; save the file in that encoding")
		} else if strings.ContainsFunc(text, unicode.IsControl) {
			log.add(l.number, "this line has a control character, such as a colour code; save the file as plain text")
		}
		l.text = wording.Printable(l.text)
		if p.title == "" && l.text != "" {
			p.readTitle(l)
			if p.title == "" {
				return &p.draft // it is some other file, in which every line would be a mistake
			}
			continue
		}
		p.read(l)
	}
	p.closePage()
	switch {
	case p.title == "":
		log.add(1, "the file is empty")
	case p.traceLine == 0:
		log.add(1, `the lesson has no "## Trace"`)
	case p.count == 0:
		log.add(p.traceLine, "the trace has no actions")
	case len(p.pages) == 0:
		log.add(p.traceLine, `no page follows the trace; begin one with "## Heading"`)
	}
	p.trace = strings.Join(p.actions, "\n") + "\n"
	return &p.draft
}

func (p *parser) readTitle(l line) {
	if title, ok := strings.CutPrefix(strings.TrimSpace(l.text), "#"); ok && !strings.HasPrefix(title, "#") {
		p.title = strings.TrimSpace(title)
	}
	if p.title == "" {
		p.log.add(l.number, `a lesson begins with "# Title"`)
	}
}

func (p *parser) read(l line) {
	heading, isHeading := strings.CutPrefix(strings.TrimSpace(l.text), "##")
	switch {
	case isHeading:
		p.beginSection(line{l.number, strings.Trim(heading, "# ")})
	case p.page != nil:
		p.readPageLine(l)
	case p.traceLine != 0:
		p.readAction(l)
	default:
		p.about = strings.TrimSpace(p.about + " " + l.text)
	}
}

func (p *parser) beginSection(heading line) {
	p.closePage()
	if strings.EqualFold(strings.TrimSuffix(heading.text, ":"), "trace") {
		if p.traceLine != 0 {
			p.log.add(heading.number, "a lesson has one trace, and that began on line %d", p.traceLine)
		}
		p.traceLine = heading.number
		return
	}
	p.page = &draftPage{heading: heading}
	p.pages = append(p.pages, p.page)
	if len(p.pages) == maxPages+1 {
		p.log.add(heading.number, "a lesson has at most %d pages", maxPages)
	}
}

func (p *parser) closePage() {
	switch page := p.page; {
	case page == nil:
	case len(page.text) == 0:
		p.log.add(page.heading.number, "this page has no text")
	case page.answer != nil && len(page.explanation) == 0:
		p.log.add(page.answer.number, "an explanation must follow the answer, for those who get it wrong")
	}
	p.page = nil
}

// readAction lets through only lines that begin with a rank. Anything else could be read as
// an index, and a location names a file too: a lesson opens none.
func (p *parser) readAction(l line) {
	text := strings.TrimSpace(l.text)
	if text == "" || text[0] == '#' || strings.HasPrefix(text, "```") {
		return
	}
	if match := named.FindStringSubmatch(text); match != nil {
		if first, taken := p.labels[match[1]]; taken {
			p.log.add(l.number, "the label %q is already on line %d", match[1], first)
		}
		p.labels[match[1]], text = l.number, match[2]
	}
	first, rest, _ := strings.Cut(text, " ")
	rank, err := strconv.ParseUint(first, 10, 64)
	p.count++
	switch {
	case err != nil || rest == "":
		p.log.add(l.number, `expected an action such as "0 compute 1e6", found %q`, text)
	case rank >= maxRanks:
		p.log.add(l.number, "a lesson has at most %d ranks", maxRanks)
	case p.count == maxActions+1:
		p.log.add(l.number, "a lesson has at most %d actions", maxActions)
	case strings.HasPrefix(strings.ToLower(strings.TrimSpace(rest)), "location"):
		p.log.add(l.number, "a lesson shows no other file, so it cannot have location lines")
	}
	p.actions[l.number-1] = text
}

func (p *parser) readPageLine(l line) {
	page := p.page
	d, isDirective := p.directive(l)
	switch {
	case !isDirective && page.answer != nil:
		page.explanation = addProse(page.explanation, l)
	case !isDirective:
		page.text = addProse(page.text, l)
	case d.text == "":
		p.log.add(l.number, "nothing follows %q", d.name+":")
	case d.name == "answer" && page.answer != nil:
		p.log.add(l.number, "a page has one question, and its answer is on line %d", page.answer.number)
	case d.name == "answer":
		page.answer = &d.line
	case d.name == "hide" && page.hide != nil:
		p.log.add(l.number, "name all that the page hides on line %d", page.hide.number)
	case d.name == "hide":
		page.hide = &d.line
	case d.name == "start", d.name == "view":
		page.setup = append(page.setup, d)
	default:
		page.task = append(page.task, d)
	}
}

func addProse(prose []line, l line) []line {
	if l.text == "" && len(prose) == 0 {
		return nil
	}
	return append(prose, l)
}

// directive takes a name that is one slip away from a directive's for a mistake, and not for prose.
func (p *parser) directive(l line) (directive, bool) {
	match := named.FindStringSubmatch(strings.TrimSpace(l.text))
	if match == nil {
		return directive{}, false
	}
	written := strings.ToLower(match[1])
	for _, name := range directiveNames {
		if wording.Slips(written, name) > 1 {
			continue
		}
		if written != name {
			p.log.add(l.number, "%q is no directive; did you mean %q? If it is prose, break the line elsewhere",
				written+":", name+":")
		}
		return directive{name, line{l.number, match[2]}}, true
	}
	return directive{}, false
}
