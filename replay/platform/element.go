package platform

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rankstep/trace/wording"

	"golang.org/x/net/html/charset"
)

// A document is a stream of XML elements. It keeps its first error, and yields no element after it,
// so that code which reads attributes need not check each one.
type document struct {
	path    string
	decoder *xml.Decoder
	err     error
}

func newDocument(path string, text []byte) *document {
	blankComments(text)
	if at := xmlVersion.FindIndex(text); at != nil {
		text[at[1]-1] = '0' // Go's decoder knows only 1.0, and SimGrid does not look at the version
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil // readText has decoded it
		}
		return charset.NewReaderLabel(label, input)
	}
	return &document{path: path, decoder: decoder}
}

var xmlVersion = regexp.MustCompile(`^\s*<\?xml\s+version\s*=\s*["']1\.\d`)

// blankComments wipes the dashes inside comments. XML forbids "--" there, but SimGrid does not,
// and people draw their networks with it.
func blankComments(text []byte) {
	for len(text) > 0 {
		_, text, _ = bytes.Cut(text, []byte("<!--"))
		var comment []byte
		comment, text, _ = bytes.Cut(text, []byte("-->"))
		copy(comment, bytes.ReplaceAll(comment, []byte("-"), []byte(" ")))
	}
}

func (d *document) failAt(line int, err error) {
	if d.err == nil {
		d.err = &Error{d.path, line, err}
	}
}

// children yields the elements up to the end of the one that is open. The body of the loop must
// read the children of each.
func (d *document) children(yield func(*element) bool) {
	for d.err == nil {
		line, _ := d.decoder.InputPos()
		token, err := d.decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			d.failAt(syntax.Line, fmt.Errorf("not well-formed XML: %s", syntax.Msg))
		} else if err == io.EOF {
			return
		} else if err != nil {
			d.failAt(line, err)
		}
		switch token := token.(type) {
		case xml.EndElement:
			return
		case xml.StartElement:
			if !yield(&element{d, token.Name.Local, line, token.Attr}) {
				return
			}
		}
	}
}

// An element hands out each of its attributes once. Names and keywords may be in any letter case.
type element struct {
	*document
	tag    string
	line   int
	unread []xml.Attr
}

func (e *element) kind() string { return strings.ToLower(e.tag) }

func (e *element) fail(format string, args ...any) {
	e.failAt(e.line, fmt.Errorf("<%s> %w", e.tag, fmt.Errorf(format, args...)))
}

// check blames an attribute for err, if that is not nil.
func (e *element) check(attribute string, err error) {
	if err != nil {
		e.fail("attribute %s: %w", attribute, err)
	}
}

func (e *element) reject(attribute, format string, args ...any) {
	e.check(attribute, fmt.Errorf(format, args...))
}

// required is the fallback of an attribute that must be given.
const required = "\x00"

// text returns an attribute, or fallback if it is absent. An optional one that is empty is absent.
func (e *element) text(attribute, fallback string) string {
	named := func(a xml.Attr) bool { return strings.EqualFold(a.Name.Local, attribute) }
	i := slices.IndexFunc(e.unread, named)
	if i < 0 {
		if fallback == required {
			e.fail("needs the attribute %s", attribute)
			return ""
		}
		return fallback
	}
	value := strings.TrimSpace(e.unread[i].Value)
	e.unread = slices.Delete(e.unread, i, i+1)
	if slices.ContainsFunc(e.unread, named) {
		e.reject(attribute, "given twice")
	}
	if value == "" && fallback != required {
		return fallback
	}
	return value
}

// name reads an attribute that names something, and so will be shown on a terminal.
func (e *element) name(attribute, fallback string) string {
	name := e.text(attribute, fallback)
	if len(name) > MaxNameBytes {
		e.reject(attribute, "longer than %d bytes", MaxNameBytes)
	} else if strings.ContainsFunc(name, unicode.IsControl) {
		e.reject(attribute, "%q has a control character", name)
	}
	return name
}

// keyword returns the choice that an attribute spells.
func (e *element) keyword(attribute, fallback string, choices ...string) string {
	word := e.text(attribute, fallback)
	for _, choice := range choices {
		if strings.EqualFold(word, choice) {
			return choice
		}
	}
	e.reject(attribute, "%q is not supported; use one of %s", word, strings.Join(choices, ", "))
	return choices[0]
}

// parsed reads an attribute with one of the functions of package unit, or the like.
func parsed[T any](e *element, attribute, fallback string, parse func(string) (T, error)) T {
	value, err := parse(e.text(attribute, fallback))
	e.check(attribute, err)
	return value
}

// parseWhole reads a whole number that is not negative. Old files write them as 1.0.
func parseWhole(text string) (int, error) {
	n, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimSpace(text), ".0"), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 to %s", text, wording.Count(1<<31-1))
	}
	return int(n), nil
}

func parsePositive(text string) (int, error) {
	n, err := parseWhole(text)
	if err == nil && n == 0 {
		err = errors.New("0 is too few")
	}
	return n, err
}

// parseList reads the items that separator divides text into.
func parseList[T any](text, separator string, parse func(string) (T, error)) ([]T, error) {
	var items []T
	for part := range strings.SplitSeq(text, separator) {
		item, err := parse(part)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// ignore accepts attributes that cannot change a clock.
func (e *element) ignore(attributes ...string) {
	for _, attribute := range attributes {
		e.text(attribute, "")
	}
}

// done refuses the attributes that nothing has read, and reports whether all is well so far.
func (e *element) done() bool {
	for _, a := range e.unread {
		switch name := a.Name.Local; {
		case a.Name.Space != "" || name == "xmlns":
		case !strings.HasSuffix(strings.ToLower(name), "_file"):
			e.fail("has no attribute %s", name)
		case a.Value != "":
			e.reject(name, noProfiles)
		}
	}
	e.unread = nil
	return e.err == nil
}

const noProfiles = "availability profiles are not supported"

// close ends an element that has no children of interest.
func (e *element) close() bool {
	e.done()
	for child := range e.children {
		// Of all the properties of a host, SimGrid's clocks depend only on these.
		if id := child.text("id", ""); id == "smpi/os" || id == "smpi/ois" || id == "smpi/or" {
			child.fail("%s is not supported for single hosts; set it for all in <config>", id)
		}
		child.other()
	}
	return e.err == nil
}

// other deals with an element that its parent has no use for.
func (e *element) other() {
	switch e.kind() {
	case "prop", "model_prop", "disk", "storage", "storage_type", "mount", "random":
		// These cannot change a clock.
		if err := e.decoder.Skip(); err != nil {
			e.failAt(e.line, err)
		}
	case "trace", "trace_connect":
		e.fail("is refused: " + noProfiles)
	case "peer":
		e.fail("is refused: Vivaldi zones are not supported")
	case "include":
		e.fail("is refused, as it is by SimGrid: put the file's content in its place")
	case "actor", "process":
		e.fail("is refused: only the ranks of the trace run, and a host file places them")
	default:
		e.fail("does not belong here")
	}
}
