package mpi

import (
	"fmt"
	"strings"
)

// Role is what a parameter means. A function has each role at most once, but for those that are ignored.
type Role uint8

// The roles. The first word of each row of roles says how the table of functions spells it.
const (
	Buf Role = iota
	SendBuf
	RecvBuf
	Count
	SendCount
	RecvCount
	Type
	SendType
	RecvType
	Dest
	Source
	Tag
	RecvTag
	Root
	Op
	Comm
	PeerComm
	Win
	N
	Color
	Key
	Code
	Stride
	ByteStride
	LowerBound
	Extent
	Order
	Offset
	CommVar
	TypeVar
	MessageVar
	WinVar
	GroupVar
	OpVar

	SendCounts
	RecvCounts
	SendDispls
	RecvDispls
	SendByteDispls
	RecvByteDispls
	SendTypes
	RecvTypes
	Lengths
	Sizes
	Starts
	Requests
	Group
	Name

	Flag
	Index
	Completed
	Indices
	Statuses
	NewRequest
	NewMessage
	NewComm
	FutureComm
	NewType
	NewOp
	NewWin
	NewGroup

	ignoredInt
	ignoredRequest
	ignoredPointer
	ignoredInfo
	ignoredGroup

	// Roles is the number of roles.
	Roles = iota
)

// Shape is how a journal holds the value of a parameter.
type Shape uint8

// The shapes. Each number is a signed varint, and a list starts with its length.
const (
	Omitted   Shape = iota
	Number          // one number, written before the call
	List            // written before the call, but after all numbers, since reading it may crash
	OutNumber       // written after a call that succeeds
	OutList
)

// A role's row says how C declares the parameter, and how it writes the value. In both, $ is the
// parameter and # the length of its array.
type role struct {
	name  string
	shape Shape
	// cType is for the usual form of a function. In the large-count form COUNT is MPI_Count and DISPL MPI_Aint.
	cType, put string
}

const (
	putNumber = "$"
	putHandle = "HANDLE($)"
	putBuffer = "$ == MPI_IN_PLACE ? -1 : HANDLE($)"
	putTarget = "$ ? HANDLE(*$) : 0"
	putList   = "PUT_LIST(r, $, #)"
)

var roles = [Roles]role{
	// A buffer is its address, or -1 for MPI_IN_PLACE.
	Buf:        {"buf", Number, "void *", putBuffer},
	SendBuf:    {"sbuf", Number, "void *", putBuffer},
	RecvBuf:    {"rbuf", Number, "void *", putBuffer},
	Count:      {"count", Number, "COUNT", putNumber},
	SendCount:  {"scount", Number, "COUNT", putNumber},
	RecvCount:  {"rcount", Number, "COUNT", putNumber},
	Type:       {"type", Number, "MPI_Datatype", putHandle},
	SendType:   {"stype", Number, "MPI_Datatype", putHandle},
	RecvType:   {"rtype", Number, "MPI_Datatype", putHandle},
	Dest:       {"dest", Number, "int", putNumber},
	Source:     {"source", Number, "int", putNumber},
	Tag:        {"tag", Number, "int", putNumber},
	RecvTag:    {"rtag", Number, "int", putNumber},
	Root:       {"root", Number, "int", putNumber},
	Op:         {"op", Number, "MPI_Op", putHandle},
	Comm:       {"comm", Number, "MPI_Comm", putHandle},
	PeerComm:   {"peercomm", Number, "MPI_Comm", putHandle},
	Win:        {"win", Number, "MPI_Win", putHandle},
	N:          {"n", Number, "int", putNumber},
	Color:      {"color", Number, "int", putNumber},
	Key:        {"key", Number, "int", putNumber},
	Code:       {"code", Number, "int", putNumber},
	Stride:     {"stride", Number, "COUNT", putNumber},
	ByteStride: {"bytestride", Number, "MPI_Aint", putNumber},
	LowerBound: {"lb", Number, "MPI_Aint", putNumber},
	Extent:     {"extent", Number, "MPI_Aint", putNumber},
	Order:      {"order", Number, "int", putNumber},
	Offset:     {"offset", Number, "MPI_Aint", putNumber},
	// These are passed by address. The journal has the handle that they hold before the call.
	CommVar:    {"commvar", Number, "MPI_Comm *", putTarget},
	TypeVar:    {"typevar", Number, "MPI_Datatype *", putTarget},
	MessageVar: {"messagevar", Number, "MPI_Message *", putTarget},
	WinVar:     {"winvar", Number, "MPI_Win *", putTarget},
	GroupVar:   {"groupvar", Number, "MPI_Group *", putTarget},
	OpVar:      {"opvar", Number, "MPI_Op *", putTarget},

	SendCounts:     {"scounts", List, "COUNT *", putList},
	RecvCounts:     {"rcounts", List, "COUNT *", putList},
	SendDispls:     {"sdispls", List, "DISPL *", putList},
	RecvDispls:     {"rdispls", List, "DISPL *", putList},
	SendByteDispls: {"sbytes", List, "MPI_Aint *", putList},
	RecvByteDispls: {"rbytes", List, "MPI_Aint *", putList},
	SendTypes:      {"stypes", List, "MPI_Datatype *", putList},
	RecvTypes:      {"rtypes", List, "MPI_Datatype *", putList},
	Lengths:        {"lengths", List, "COUNT *", putList},
	Sizes:          {"sizes", List, "COUNT *", putList},
	Starts:         {"starts", List, "COUNT *", putList},
	// The address of the array, and then its handles.
	Requests: {"requests", List, "MPI_Request *", "put_requests(r, $, #)"},
	// The world ranks of the members.
	Group: {"group", List, "MPI_Group", "put_group(r, $)"},
	Name:  {"name", List, "char *", "put_text(r, $)"},

	Flag:      {"flag", OutNumber, "int *", putTarget},
	Index:     {"index", OutNumber, "int *", putTarget},
	Completed: {"completed", OutNumber, "int *", putTarget},
	Indices:   {"indices", OutList, "int *", putList},
	// Source, tag and whether it was cancelled, for each status that the call filled in.
	Statuses: {"statuses", OutList, "MPI_Status *", "put_statuses(r, $, #)"},
	// As for Requests.
	NewRequest: {"newrequest", OutList, "MPI_Request *", "put_requests(r, $, 1)"},
	NewMessage: {"newmessage", OutNumber, "MPI_Message *", putTarget},
	// The handle, and unless that is null four lists, each after its length: the world ranks of the
	// local group and of the remote group, and the neighbours to receive from and to send to.
	NewComm: {"newcomm", OutList, "MPI_Comm *", "put_comm(r, *$)"},
	// That of MPI_Comm_idup, which cannot be asked for its members yet.
	FutureComm: {"futurecomm", OutNumber, "MPI_Comm *", putTarget},
	// The handle, size, lower bound and extent.
	NewType:  {"newtype", OutList, "MPI_Datatype *", "put_type(r, *$)"},
	NewOp:    {"newop", OutNumber, "MPI_Op *", putTarget},
	NewWin:   {"newwin", OutNumber, "MPI_Win *", putTarget},
	NewGroup: {"newgroup", OutNumber, "MPI_Group *", putTarget},

	ignoredInt:     {"_int", Omitted, "int", ""},
	ignoredRequest: {"_request", Omitted, "MPI_Request", ""},
	ignoredPointer: {"_ptr", Omitted, "void *", ""},
	ignoredInfo:    {"_info", Omitted, "MPI_Info", ""},
	ignoredGroup:   {"_group", Omitted, "MPI_Group", ""},
}

// String is the role's name in the table of functions.
func (r Role) String() string { return roles[r].name }

// Shape is how a journal holds a parameter with this role.
func (r Role) Shape() Shape { return roles[r].shape }

// lengths has the C expression for each length that the table gives an array by name. It is 0 where MPI
// does not read the array, which may then be any pointer.
var lengths = map[string]string{
	"peers":   "count_peers(comm)",
	"sent":    "(sbuf == MPI_IN_PLACE ? 0 : count_peers(comm))",
	"root":    "(is_root(comm, root) ? count_peers(comm) : 0)",
	"members": "count_members(comm)",
	"sources": "count_neighbors(comm, SOURCES)",
	"dests":   "count_neighbors(comm, DESTS)",
}

// A Param is one parameter of a function.
type Param struct {
	Role Role
	// Length is a C expression for the length of an array.
	Length string
}

func parseParam(text string) Param {
	name, length, _ := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	if expression, named := lengths[length]; named {
		length = expression
	}
	for r := range Role(Roles) {
		if roles[r].name == name {
			return Param{r, length}
		}
	}
	panic(fmt.Sprintf("mpi: the table has an unknown parameter %q", text))
}

// CType is the parameter's type in C, in the usual or the large-count form of a function.
func (p Param) CType(large bool) string {
	if large {
		return strings.NewReplacer("COUNT", "MPI_Count", "DISPL", "MPI_Aint").Replace(roles[p.Role].cType)
	}
	return strings.NewReplacer("COUNT", "int", "DISPL", "int").Replace(roles[p.Role].cType)
}

// Put is the C expression for a number, or the statement that writes a list of this length to the journal r.
func (p Param) Put(length string) string {
	return strings.NewReplacer("$", p.Role.String(), "#", length).Replace(roles[p.Role].put)
}
