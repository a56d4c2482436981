package full

import (
	"iter"
	"math/bits"
	"strings"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// A key is an argument or a result of a line.
type key uint8

const (
	keyComm key = iota
	keyReq
	keyType
	keySendType
	keyRecvType
	keySendTypes
	keyRecvTypes
	keySendTag
	keyRecvTag
	keySendBuf
	keyRecvBuf
	keyOp
	keyDispls
	keySendDispls
	keyRecvDispls
	keySources
	keyDests
	keyColor
	keyKey
	keyMsg
	keyWin
	keySize
	keyDispUnit
	keyBase
	keyDynamic
	keyTargetDisp
	keyTargetCount
	keyTargetType
	keyTarget
	keyLock
	keyGroup
	keyAssert
	keyThread
	keyInvalid
	keyBefore
	keyRaw
	keySendRaw
	keyRecvRaw
	keySignal
	keyStatus
	keyInPlace
	keyStopped
	keyFirst

	resultFrom
	resultTag
	resultBytes
	resultReq
	resultDone
	resultPolls
	resultSeconds
	resultNew
	resultError
	resultCancelled
	resultModified
	resultStuck
	keyCount
)

var keyNames = [keyCount]string(strings.Fields(`
	comm req type stype rtype stypes rtypes stag rtag sbuf rbuf
	op displs sdispls rdispls sources dests color key msg win
	size disp_unit base dynamic tdisp tcount ttype target lock group assert thread
	invalid before raw sraw rraw signal status inplace stopped first
	from tag bytes req done polls seconds new error cancelled modified stuck`))

func (k key) String() string { return keyNames[k] }

// A keySet has a bit for each key.
type keySet uint64

const (
	argumentKeys keySet = 1<<resultFrom - 1
	resultKeys          = (1<<keyCount - 1) &^ argumentKeys
	statusKeys   keySet = 1<<resultFrom | 1<<resultTag | 1<<resultBytes
	// bareKeys are words with no value.
	bareKeys keySet = 1<<keyInPlace | 1<<keyStopped | 1<<keyFirst | 1<<keyDynamic | 1<<resultStuck
)

func (s keySet) has(k key) bool { return s>>k&1 != 0 }

func (s keySet) first() key { return key(bits.TrailingZeros64(uint64(s))) }

func (s keySet) all() iter.Seq[key] {
	return func(yield func(key) bool) {
		for ; s != 0 && yield(s.first()); s &= s - 1 {
		}
	}
}

// find looks for the key with this name.
func (s keySet) find(name []byte) (key, bool) {
	for ; s != 0; s &= s - 1 {
		if k := s.first(); keyNames[k] == string(name) {
			return k, true
		}
	}
	return 0, false
}

// A verb is an action's name, with what may follow it.
type verb struct {
	name   string
	kind   trace.Kind
	mode   trace.Kind // of a SendInit
	layout *syntax.Layout
	keys   keySet
	needs  keySet
}

// ownFields has the fields of the actions that SimGrid lacks or writes otherwise. Those of a non-blocking
// collective are found under its blocking form.
var ownFields = map[trace.Kind]string{
	trace.SendInit: syntax.LayoutOf(trace.Send, syntax.Current).Text,
	trace.RecvInit: syntax.LayoutOf(trace.Recv, syntax.Current).Text,
	trace.Start:    "",
	trace.Probe:    "src tag", trace.Iprobe: "src tag", trace.Mprobe: "src tag", trace.Improbe: "src tag",
	trace.TypeCommit: "type", trace.TypeFree: "type",
	trace.NeighborAllgather:  syntax.LayoutOf(trace.Allgather, syntax.Current).Text,
	trace.NeighborAlltoall:   syntax.LayoutOf(trace.Alltoall, syntax.Current).Text,
	trace.NeighborAllgatherv: syntax.LayoutOf(trace.Allgatherv, syntax.Current).Text,
	trace.NeighborAlltoallv:  "scounts[N] rcounts[N] (stype (rtype))",
}

// verbs has each action under its own spelling, and in lower case.
var verbs = func() map[string]*verb {
	all := map[string]*verb{}
	add := func(name string, k trace.Kind, l *syntax.Layout) *verb {
		v := &verb{name: name, kind: k, layout: l, keys: argumentsOf(k, l) | resultsOf(k), needs: neededBy(k)}
		all[name], all[strings.ToLower(name)] = v, v
		return v
	}
	for k := range trace.Kind(trace.Kinds) {
		l := syntax.LayoutOf(k, syntax.Current)
		if fields, own := ownFields[k.Blocking()]; own {
			l = syntax.NewLayout(fields)
		}
		if named, known := trace.ParseKind(k.String()); known && named == k {
			add(k.String(), k, l)
		}
	}
	send := all["send_init"]
	send.mode = trace.Isend
	add("ssend_init", trace.SendInit, send.layout).mode = trace.Issend
	add("bsend_init", trace.SendInit, send.layout).mode = trace.Ibsend
	block, room := syntax.LayoutOf(trace.Allreduce, syntax.Current), syntax.NewLayout("room (type)")
	add("reducescatter_block", trace.ReduceScatter, block)
	add("ireducescatter_block", trace.IreduceScatter, block)
	for _, v := range []*verb{add("mrecv", trace.Recv, room), add("imrecv", trace.Irecv, room)} {
		v.keys, v.needs = v.keys|1<<keyMsg, 1<<keyMsg
	}
	return all
}()

// verbNamed finds an action by its name in any letter case, or returns nil.
func verbNamed(name []byte) *verb {
	if v := verbs[string(name)]; v != nil {
		return v
	}
	return verbs[strings.ToLower(string(name))]
}

func isInit(k trace.Kind) bool  { return k == trace.SendInit || k == trace.RecvInit }
func isStart(k trace.Kind) bool { return k == trace.Start || k == trace.Startall }

// picksRequests reports whether the call may complete only some of its requests.
func picksRequests(k trace.Kind) bool {
	return k == trace.WaitAny || k == trace.Waitsome || k == trace.Testany || k == trace.Testsome
}

func when(condition bool, keys keySet) keySet {
	if condition {
		return keys
	}
	return 0
}

var roleKeys = map[syntax.Role]keySet{
	syntax.RoleDst: 1 << keyRaw, syntax.RoleSrc: 1 << keyRaw, syntax.RoleTarget: 1 << keyRaw,
	syntax.RoleType:       1 << keyType,
	syntax.RoleSendType:   1<<keyType | 1<<keySendType,
	syntax.RoleRecvType:   1<<keyType | 1<<keyRecvType,
	syntax.RoleSendCounts: 1 << keySendDispls, syntax.RoleRecvCounts: 1 << keyRecvDispls,
}

func argumentsOf(k trace.Kind, l *syntax.Layout) keySet {
	keys := keySet(1<<keyThread | 1<<keyInvalid | 1<<keyBefore)
	for _, r := range l.Roles {
		keys |= roleKeys[r]
	}
	if k.IsSendRecv() {
		keys = keys&^(1<<keyRaw) | 1<<keySendTag | 1<<keyRecvTag | 1<<keySendRaw | 1<<keyRecvRaw
	}
	b, oneSided := k.Blocking(), k >= trace.Put
	messages := k.IsPointToPoint() && !isStart(k) || isInit(k) || k.IsProbe()
	reduces := trace.Reduce <= b && b <= trace.Exscan || b == trace.ReduceScatter || k == trace.Accumulate ||
		k == trace.GetAccumulate || k == trace.Raccumulate || k == trace.RgetAccumulate
	return keys | neededBy(k) |
		when(messages || k.IsCollective() || oneSided || k == trace.CommFree || k == trace.Abort ||
			k == trace.CommSize || k == trace.Unsupported, 1<<keyComm) |
		when(k.PostsRequest() || k.IsCompletion(), 1<<keyReq) |
		when(l.Lists == 1, 1<<keyDispls) |
		when(l.Lists == 2, 1<<keySendTypes|1<<keyRecvTypes) |
		when(keys.has(keyType) && k >= trace.SendInit, 1<<keySendBuf|1<<keyRecvBuf) |
		when(reduces, 1<<keyOp) |
		when(trace.Bcast <= b && b <= trace.NeighborAlltoallv, 1<<keyInPlace) |
		when(k.IsNeighborhood(), 1<<keySources|1<<keyDests) |
		when(k == trace.CommSplit || k == trace.CommSplitType, 1<<keyColor|1<<keyKey) |
		when(k == trace.Mprobe || k == trace.Improbe, 1<<keyMsg) |
		windowKeysOf(k) |
		when(k == trace.End, 1<<keySignal|1<<keyStatus|1<<keyStopped|1<<keyFirst)
}

func neededBy(k trace.Kind) keySet {
	named := isInit(k) || isStart(k) || k == trace.Cancel || k == trace.RequestFree || k == trace.Waitsome
	return when(named, 1<<keyReq)
}

func resultsOf(k trace.Kind) keySet {
	receives := k == trace.Recv || k == trace.Irecv || k.IsSendRecv() || k.IsProbe()
	return 1<<resultError | 1<<resultStuck |
		when(receives || k.IsCompletion(), statusKeys) |
		when(picksRequests(k), 1<<resultReq) |
		when(k.IsCompletion() || k >= trace.WinFence, 1<<resultModified) |
		when(k.IsTest() || k == trace.Iprobe || k == trace.Improbe || k == trace.WinTest,
			1<<resultDone|1<<resultPolls) |
		when(k.TakesSeconds(), 1<<resultSeconds) |
		when(k.IsCompletion(), 1<<resultDone|1<<resultCancelled) |
		when(k.IsConstructor(), 1<<resultNew)
}
