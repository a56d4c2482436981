package trace

// Object is a kind of thing that a program makes and must free. The values are the words of a full trace.
type Object string

// The objects. Of requests, only persistent ones need to be freed.
const (
	CommObject    Object = "comm"
	GroupObject   Object = "group"
	OpObject      Object = "op"
	RequestObject Object = "request"
	TypeObject    Object = "type"
	WindowObject  Object = "win"
)

// Objects lists them all.
var Objects = []Object{CommObject, GroupObject, OpObject, RequestObject, TypeObject, WindowObject}

// Leak is what one source line has made, and the rank still has when it calls MPI_Finalize.
type Leak struct {
	Object Object
	Count  int32
}
