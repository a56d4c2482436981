package full

import (
	"bytes"
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// readFields lays the action's layout over the words before the keys.
func (p *parser) readFields() {
	a, fields := &p.action, p.fields
	p.layout, p.types = p.verb.layout, [2]typeWord{}
	switch {
	case a.Kind == trace.Abort && len(fields) > 0:
		p.details.Exit.Status, fields = p.whole("code", fields[0]), fields[1:]
	case a.Kind == trace.Unsupported && len(fields) == 0:
		p.fail("function", "the name of the call", nil, "")
	case a.Kind == trace.Unsupported:
		p.details.Function, fields = string(p.name("function", fields[0])), fields[1:]
	case a.Kind == trace.Unfreed:
		fields = p.readLeak(fields)
	case len(fields) > 0:
	case a.Kind.IsCompletion(), p.given.has(keyType) && (a.Kind == trace.TypeCommit || a.Kind == trace.TypeFree):
		p.layout = syntax.BareLayout
	}
	clear(p.written[:len(p.layout.Roles)])
	for i, r := range p.layout.Roles {
		width, expected := 1, ""
		if r.IsList() {
			width, expected = p.listLength(r)
		}
		if len(fields) < width {
			if i < p.layout.Required {
				p.failMissing(r, width, expected)
			}
			break
		}
		p.written[i], fields = fields[:width], fields[width:]
	}
	if len(fields) > 0 {
		p.fail("extra", "no further field", fields[0], p.usage())
	}
	for i, r := range p.layout.Roles {
		for _, word := range p.written[i] {
			p.set(r, word)
		}
	}
	if a.Kind.IsRooted() && p.isInter() && len(p.fields) == p.requiredFields() {
		p.fail("root", "a rank of the other group, root or null", nil, "")
	}
	if p.fault != nil && p.fault.Hint == "" {
		p.fault.Hint = p.usage()
	}
}

func (p *parser) requiredFields() (n int) {
	for _, words := range p.written[:p.layout.Required] {
		n += len(words)
	}
	return n
}

func (p *parser) failMissing(r syntax.Role, width int, each string) {
	expected := r.Expected()
	if r.IsList() {
		expected = fmt.Sprintf("a list of %d, one for each %s", width, each)
	} else if r == syntax.RoleType {
		expected = "a type"
	}
	p.fail(r.Name(), expected, nil, "")
}

// usage is a sentence that shows the action's fields.
func (p *parser) usage() string {
	text := fmt.Sprintf("The line is written %q", strings.TrimSpace(p.verb.name+" "+p.verb.layout.Text))
	for _, r := range p.layout.Roles {
		if r.IsList() && !p.action.Kind.IsNeighborhood() {
			length, _ := p.listLength(r)
			return fmt.Sprintf("%s, where N is %d.", text, length)
		}
	}
	return text + "."
}

// set stores one field in the action.
func (p *parser) set(r syntax.Role, word []byte) {
	a, field := &p.action, r.Name()
	switch r {
	case syntax.RoleDst:
		a.Send.Peer = p.peer(field, word)
	case syntax.RoleSrc:
		a.Recv.Peer = p.peer(field, word)
	case syntax.RoleTarget:
		a.Send.Peer = p.peer(field, word)
		a.Recv.Peer = a.Send.Peer
	case syntax.RoleTag:
		a.Send.Tag = p.tag(field, word)
		a.Recv.Tag = a.Send.Tag
	case syntax.RoleRoot:
		a.Root = p.root(word)
	case syntax.RoleCount, syntax.RoleRoom, syntax.RoleBytes:
		a.Send.Count = p.count(field, word)
		a.Recv.Count = a.Send.Count
	case syntax.RoleSendCount:
		a.Send.Count = p.count(field, word)
	case syntax.RoleRecvCount:
		a.Recv.Count = p.count(field, word)
	case syntax.RoleSendCounts:
		appendCount(&a.Send, &p.counts[0], p.count(field, word))
	case syntax.RoleRecvCounts:
		appendCount(&a.Recv, &p.counts[1], p.count(field, word))
	case syntax.RoleType:
		p.types = [2]typeWord{{keyType, word}, {keyType, word}}
	case syntax.RoleSendType:
		p.types[0] = typeWord{keySendType, word}
	case syntax.RoleRecvType:
		p.types[1] = typeWord{keyRecvType, word}
	case syntax.RoleKeySrc:
		a.Key.Src = p.keyPeer(field, word)
	case syntax.RoleKeyDst:
		a.Key.Dst = p.keyPeer(field, word)
	case syntax.RoleKeyTag:
		a.Key.Tag = p.tag(field, word)
	case syntax.RoleRequests:
		a.Requests = int32(p.number(field, word, 0, 1<<31-1))
	case syntax.RoleFlops, syntax.RoleSeconds:
		a.Amount = p.amount(field, word)
	case syntax.RoleAccess, syntax.RoleDash:
		access, ok := trace.ParseAccess(string(word))
		if r == syntax.RoleAccess && !ok || r == syntax.RoleDash && string(word) != "-" {
			p.fail(field, r.Expected(), word, "")
		}
		a.Access = access
	default: // the totals and the unused field
		p.number(field, word, -1<<62, 1<<62)
	}
}

func (p *parser) count(field string, word []byte) int64 {
	return p.number(field, word, -trace.MaxBytes, trace.MaxBytes)
}

func (p *parser) tag(field string, word []byte) trace.Tag {
	if string(word) == "any" {
		return trace.AnyTag
	}
	tag := trace.Tag(p.whole(field, word))
	if tag > 0 {
		p.positiveTags++
	}
	return tag
}

// keyPeer reads a rank in the fields of a wait, which need not exist, since a collective's are ignored.
func (p *parser) keyPeer(field string, word []byte) trace.Rank {
	n, isNumber := syntax.ParseWhole(word)
	switch {
	case !isNumber:
		return p.anyPeer(field, word)
	case trace.Rank(n) == syntax.AnySourceInKey:
		return trace.AnySource
	}
	return trace.Rank(n)
}

// appendCount appends to the side's counts, which live in a buffer that the parser reuses.
func appendCount(s *trace.Side, buffer *[]int64, n int64) {
	*buffer = append((*buffer)[:len(s.Counts)], n)
	s.Counts, s.Count = *buffer, min(s.Count+max(n, 0), 2*trace.MaxBytes)
}

// A typeWord is how a line gives the type of a side. Its word is nil if the line leaves that out.
type typeWord struct {
	key  key
	word []byte
}

// lookUpType finds a predefined or declared type, and its size.
func (p *parser) lookUpType(k key, word []byte) (datatype.ID, datatype.Bytes) {
	if n, isNumber := syntax.ParseDigits(word); isNumber && n >= 0 && n <= int64(datatype.MaxID) {
		return datatype.ID(n), datatype.ID(n).Size()
	}
	if declared := p.Types().Named(string(word)); declared != nil {
		return declared.ID(), declared.Size()
	}
	id, known := predefinedTypes[string(word)]
	if !known {
		id, known = datatype.Lookup(string(word))
	}
	if !known {
		p.fail(k.String(), fmt.Sprintf("an id from 0 to %d, a predefined type or a declared one", datatype.MaxID), word,
			p.suggestOnce(word, p.typeNames)+`A derived type is named, after a line "type NAME EXPRESSION".`)
	}
	return id, id.Size()
}

func (s *scope) typeNames() (names []string) {
	for _, t := range s.Types().All() {
		names = append(names, t.Name())
	}
	for id := range datatype.MaxID + 1 {
		names = append(names, id.String())
	}
	return names
}

// setType gives a side its type. One that MPI ignores may have none.
func (p *parser) setType(s *trace.Side, t typeWord, ignored bool) {
	switch {
	case t.word == nil:
		s.Type, s.Unit = datatype.Byte, 1
	case isBadHandle(t.word), string(t.word) == "-1" && ignored:
		s.Type, p.ownRank = datatype.Derived, true
		if !ignored {
			p.reject(t.key.String(), t.word)
			s.Count = 0
			clear(s.Counts)
		}
	default:
		s.Type, s.Unit = p.lookUpType(t.key, t.word)
		s.Declared = p.Types().Declared(s.Type)
	}
	p.checkSize(s.Count, s.Unit)
}

func (p *parser) checkSize(count int64, unit datatype.Bytes) {
	if float64(count)*float64(max(unit, 1)) > trace.MaxBytes {
		p.fail("count", "a size of at most 4 TiB", bytes.Join(p.fields, []byte(" ")), "")
	}
}

// setTypes gives each block of a side its own type, and makes the side count bytes.
func (p *parser) setTypes(s *trace.Side, k key) (types []datatype.ID) {
	s.Count, s.Type, s.Unit = 0, datatype.Byte, 1
	for i, word := range p.itemsFor(k, len(s.Counts), "count") {
		block := trace.Side{Count: s.Counts[i]}
		p.setType(&block, typeWord{k, word}, block.Count == 0 && isBadHandle(word))
		if block.Count >= 0 && p.fault == nil {
			s.Counts[i] = int64(block.Bytes())
			s.Count += s.Counts[i]
			p.checkSize(s.Count, 1)
		}
		types = append(types, block.Type)
	}
	return types
}

// predefinedTypes finds the usual spellings quicker than datatype.Lookup.
var predefinedTypes = func() map[string]datatype.ID {
	ids := map[string]datatype.ID{}
	for id := range datatype.MaxID + 1 {
		ids[id.String()], _ = datatype.Lookup(id.String())
	}
	return ids
}()

// amount reads flops or seconds.
func (p *parser) amount(field string, word []byte) float64 {
	amount, ok := syntax.ParseReal(word)
	if !ok || amount < 0 || amount > trace.MaxAmount {
		p.fail(field, fmt.Sprintf("a number from 0 to %g", trace.MaxAmount), word, "")
	}
	return amount
}
