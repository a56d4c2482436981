package full

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
	"rankstep/trace/wording"
)

// A parser reads one line after another.
type parser struct {
	*scope

	// The line, split.
	rank   trace.Rank
	words  [][]byte
	verb   *verb
	fields [][]byte // the words before the keys
	given  keySet
	values [keyCount][]byte

	// What was made of it. Its lists are reused by the next line.
	action   trace.Action
	details  trace.Details
	layout   *syntax.Layout
	written  [syntax.MaxRoles][][]byte // the fields that each role of the layout took
	types    [2]typeWord               // of the send side and the receive side
	counts   [2][]int64
	badComm  bool
	ownRank  bool // the same text may mean something else on another rank
	fault    *trace.LineError
	itemList [][]byte

	positiveTags int32 // how many the line has
}

// fail notes what is wrong with the line. Parsing goes on, and only the first fault is kept.
func (p *parser) fail(field, expected string, found []byte, hint string) {
	if p.fault == nil {
		p.fault = &trace.LineError{Field: field, Expected: expected, Found: wording.Shorten(found, 40)}
		p.fault.Hint = wording.Printable(strings.TrimSpace(hint))
	}
}

func (p *parser) failKey(k key, expected, hint string) {
	p.fail(k.String(), expected, p.values[k], hint)
}

// suggest is a sentence that names the candidate nearest to a misspelt word, or "".
func suggest(word []byte, candidates []string) string {
	written := strings.ToLower(wording.Shorten(word, MaxNameBytes))
	slips := func(name string) int { return wording.Slips(written, strings.ToLower(name)) }
	if nearest, ok := wording.Nearest(candidates, min((len(word)+1)/3, 4), slips); ok {
		return "Did you mean " + nearest + "? "
	}
	return ""
}

// split cuts the line into words, and drops a comment.
func (p *parser) split(line []byte) {
	if i := bytes.IndexByte(line, '#'); i >= 0 {
		line = line[:i]
	}
	p.words = p.words[:0]
	for i := 0; i < len(line); i++ {
		start := i
		i = endOfWord(line, i)
		if len(p.words) == maxWords {
			p.fail("last", fmt.Sprintf("at most %d words in a line", maxWords), line[start:], "")
			return
		}
		if i > start {
			p.words = append(p.words, line[start:i])
		}
	}
}

// parse reads a line from its action's name on, and reports whether it is valid.
func (p *parser) parse(rank trace.Rank, line []byte) bool {
	p.rank, p.fault, p.given, p.ownRank, p.badComm, p.layout = rank, nil, 0, false, false, syntax.BareLayout
	p.details = trace.Details{Requests: p.details.Requests[:0], Statuses: p.details.Statuses[:0]}
	p.positiveTags = 0
	p.split(line)
	p.findVerb()
	if p.fault != nil {
		return false
	}
	p.action.Reset(p.verb.kind, rank)
	if p.verb == skipped {
		return true
	}
	p.details.Mode = p.verb.mode
	for _, step := range [...]func(*parser){
		(*parser).sortWords, (*parser).readComm, (*parser).readFields, (*parser).readArguments, (*parser).readResults,
	} {
		if p.fault == nil {
			step(p)
		}
	}
	return p.fault == nil
}

var skipped = &verb{kind: trace.Skipped}

func (p *parser) findVerb() {
	if len(p.words) == 0 {
		p.fail("action", "an action name", nil, "")
		return
	}
	name := p.words[0]
	p.verb = verbNamed(name)
	if slices.ContainsFunc(p.skip, func(s string) bool { return strings.EqualFold(s, string(name)) }) {
		p.verb = skipped
	}
	if p.verb == nil {
		known := append(slices.Sorted(maps.Keys(verbs)), "location")
		hint := suggest(bytes.TrimPrefix(bytes.ToLower(name), []byte("mpi_")), known)
		if source.IsDeclaration(append(slices.Clone(name), ' ')) {
			hint = "A declaration has no rank in front."
		}
		p.fail("action", "an action name", name, hint)
	}
}

// sortWords tells the fields, the arguments and the results apart.
func (p *parser) sortWords() {
	words, part := p.words[1:], argumentKeys
	n := slices.IndexFunc(words, p.verb.endsFields)
	if n < 0 {
		n = len(words)
	}
	p.fields = words[:n]
	for _, word := range words[n:] {
		if string(word) == "=>" && part == argumentKeys {
			part = resultKeys
			continue
		}
		name, value, hasValue := word, []byte(nil), false
		if i := bytes.IndexByte(word, '='); i >= 0 {
			name, value, hasValue = word[:i], word[i+1:], true
		}
		switch k, known := (p.verb.keys & part).find(name); {
		case !known:
			p.refuseKey(word, name, part)
			return
		case p.given.has(k):
			p.fail(k.String(), "it only once", word, "")
		case bareKeys.has(k) && hasValue:
			p.fail(k.String(), "the word alone, with no value", word, "")
		case len(value) == 0 && !bareKeys.has(k) && !mayBeEmpty(k, hasValue):
			p.fail(k.String(), "a value right after "+k.String()+"=", nil, "")
		default:
			p.given, p.values[k] = p.given|1<<k, value
		}
	}
	if part == resultKeys && p.given&resultKeys == 0 {
		p.fail("result", "a result after =>", nil, "")
	}
	if missing := p.verb.needs &^ p.given; missing != 0 {
		p.fail(missing.first().String(), missing.first().String()+"=NAME", nil, "")
	}
}

// mayBeEmpty reports whether a key may lack a value: as a list with no item, or as the word cancelled.
func mayBeEmpty(k key, hasEquals bool) bool {
	if !hasEquals {
		return k == resultCancelled
	}
	return keyDispls <= k && k <= keyDests || k == keySendTypes || k == keyRecvTypes
}

func isKeyed(word []byte) bool {
	return word[0] > '9' && (bytes.IndexByte(word, '=') >= 0 ||
		string(word) == "inplace" || string(word) == "stopped")
}

// endsFields reports whether a word is a key of the action. The names of its other bare keys are free for types.
func (v *verb) endsFields(word []byte) bool {
	if isKeyed(word) {
		return true
	}
	_, isBare := (v.keys & argumentKeys & bareKeys).find(word)
	return isBare
}

// refuseKey explains a word that is no key of this action, in this part of the line.
func (p *parser) refuseKey(word, name []byte, part keySet) {
	var names []string
	for k := range (p.verb.keys & part).all() {
		names = append(names, k.String())
	}
	field, hint := "argument", suggest(name, names)
	if part == resultKeys {
		field = "result"
	}
	_, misplaced := (p.verb.keys &^ part).find(name)
	_, exists := (argumentKeys | resultKeys).find(name)
	switch {
	case misplaced && part == resultKeys:
		hint = "That is an argument, and goes before =>."
	case misplaced:
		hint = "That is a result, and goes after =>."
	case exists:
		hint = fmt.Sprintf("%s has no %s.", p.verb.name, name)
	case bytes.Contains(word, []byte("=>")):
		hint = "A line has one =>, with blanks around it."
	case hint == "" && len(name) == len(word):
		hint = "Fields come before the keys, and a value has no blanks."
	}
	p.fail(field, "one of "+strings.Join(names, ", "), word, hint)
}

// parseLocation reads "FILE LINE", where the file's name may hold blanks, or a lone 0.
func (p *parser) parseLocation(text []byte) trace.SourcePosition {
	const hint = `The line is written "location FILE LINE".`
	p.fault = nil
	for _, comment := range []string{" #", "\t#"} {
		text, _, _ = bytes.Cut(text, []byte(comment))
	}
	text = bytes.Trim(text, " \t")
	blank := bytes.LastIndexAny(text, " \t")
	line, ok := syntax.ParseWhole(text[blank+1:])
	switch {
	case string(text) == "0":
	case blank < 0:
		p.fail("source position", "a file name and a line number", text, hint)
	case !ok:
		p.fail("source line", "a line number", text[blank+1:], hint)
	}
	return trace.SourcePosition{File: string(bytes.TrimRight(text[:blank+1], " \t")), Line: int(line)}
}

// items cuts a key's value at its commas. The list is valid until the next call.
func (p *parser) items(k key) [][]byte {
	p.itemList = p.itemList[:0]
	if len(p.values[k]) == 0 {
		return nil
	}
	for item := range bytes.SplitSeq(p.values[k], []byte(",")) {
		if len(p.itemList) == maxWords {
			p.failKey(k, fmt.Sprintf("at most %d items", maxWords), "")
			break
		}
		p.itemList = append(p.itemList, item)
	}
	return p.itemList
}

// itemsFor is items for a list that must have this length, one for each of something. If it has not, it is empty.
func (p *parser) itemsFor(k key, length int, each string) [][]byte {
	if items := p.items(k); len(items) == length {
		return items
	}
	p.failKey(k, fmt.Sprintf("a list of %d, one for each %s, but it has %d", length, each, len(p.itemList)), "")
	return nil
}

func (p *parser) whole(field string, word []byte) int32 {
	n, ok := syntax.ParseWhole(word)
	if !ok {
		p.fail(field, "a whole number that fits in 32 bits", word, "")
	}
	return n
}

// number reads a whole number within bounds.
func (p *parser) number(field string, word []byte, least, most int64) int64 {
	n, ok := syntax.ParseDigits(word)
	if !ok {
		x, isReal := syntax.ParseReal(word)
		n = int64(max(min(x, 1<<62), -1<<62))
		ok = isReal && float64(n) == x
	}
	switch {
	case !ok:
		p.fail(field, "a whole number", word, "")
	case n < least:
		p.fail(field, fmt.Sprintf("%d or more", least), word, "")
	case n > most:
		p.fail(field, fmt.Sprintf("at most %d", most), word, "")
	}
	return n
}

// isBadHandle reports whether a word stands for a handle that was null, was never made, or had been freed.
func isBadHandle(word []byte) bool {
	return string(word) == "null" || string(word) == "unknown" || bytes.HasPrefix(word, []byte("freed:"))
}

// reject keeps an argument that MPI rejects.
func (p *parser) reject(key string, word []byte) {
	if name, freed := bytes.CutPrefix(word, []byte("freed:")); freed {
		p.name(key, name)
	}
	bad := trace.BadArgument{Key: key, Value: string(word)}
	const mostBad = 64
	if len(p.details.Bad) < mostBad && !slices.Contains(p.details.Bad, bad) {
		p.details.Bad = append(p.details.Bad, bad)
	}
}
