package lesson

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"rankstep/trace/source"
	"rankstep/trace/wording"
)

// A draft is a lesson as it is written.
type draft struct {
	title, about string
	// trace is the file with all but the actions blanked, so that they keep their line numbers.
	trace string
	// traceLine is where the trace's heading stands.
	traceLine int
	// labels has the line of each labelled action.
	labels map[string]int
	// located is set if the trace has a location line.
	located bool
	// locations has, by the line of an action, that of its rank's last location.
	locations map[int]int
	sources   map[string]*sourceFile
	pages     []*draftPage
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

const fullHeader = "# rankstep trace 1"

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
	// lastLocation has the line of each rank's latest location.
	lastLocation [maxRanks]int
	full         bool
	withSources  bool
	// page and source are nil outside a section of their kind.
	page   *draftPage
	source *sourceFile
}

// parse takes "## Source x.c" for a source file only if the trace has a location, and else for the heading of a page.
func parse(text string, log *mistakes) *draft {
	located := parseSections(text, &mistakes{}, true).located
	return parseSections(text, log, located)
}

func parseSections(text string, log *mistakes, withSources bool) *draft {
	lines := strings.Split(lineEnds.Replace(text), "\n")
	p := parser{log: log, withSources: withSources, actions: make([]string, len(lines))}
	p.labels, p.locations, p.sources = map[string]int{}, map[int]int{}, map[string]*sourceFile{}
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
	case p.source != nil && !strings.HasPrefix(l.text, "##"): // C has an operator ##, which may begin an indented line
		p.source.written = append(p.source.written, l.text)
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
	p.source = nil
	if match := sourceHeading.FindStringSubmatch(heading.text); match != nil && p.withSources {
		p.beginSource(match[1], heading.number)
		return
	}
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

// readAction lets through only declarations, and lines that begin with a rank. Anything else could be read as
// an index of files, and a lesson opens none.
func (p *parser) readAction(l line) {
	text := strings.TrimSpace(l.text)
	if p.count == 0 && strings.EqualFold(strings.Join(strings.Fields(text), " "), fullHeader) {
		p.actions[0], p.full = fullHeader, true // no action can stand on the first line, before the title
	}
	if text == "" || text[0] == '#' || isFence(text) {
		return
	}
	if source.IsDeclaration([]byte(text)) {
		p.readDeclaration(line{l.number, text})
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
	isLocation := strings.HasPrefix(strings.ToLower(strings.TrimSpace(rest)), "location")
	if !isLocation {
		p.count++
	}
	switch {
	case err != nil || rest == "":
		p.log.add(l.number, `expected an action such as "0 compute 1e6", found %q`, text)
	case rank >= maxRanks:
		p.log.add(l.number, "a lesson has at most %d ranks", maxRanks)
	case isLocation:
		p.lastLocation[rank], p.located = l.number, true
	case p.count == maxActions+1:
		p.log.add(l.number, "a lesson has at most %d actions", maxActions)
	default:
		p.locations[l.number] = p.lastLocation[rank]
	}
	p.actions[l.number-1] = text
}

func (p *parser) readDeclaration(l line) {
	if !p.full {
		p.log.add(l.number, "only a full trace has declarations, and that begins with %q", fullHeader)
	}
	p.actions[l.number-1] = l.text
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
