// Package symbols finds the source line of an address in an ELF file, from its debug information.
package symbols

import "sync"

// scriptBit marks an address that the recorder made up for a line of Python. The low half is the line.
const scriptBit = 1 << 62

// A Location is a place in a program.
type Location struct {
	// File and Line are empty without debug information. File is absolute if the compiler told where it ran.
	File string
	Line int
	// Function is the function that holds the address. In a file that is stripped or cannot be read, it is the
	// file's name and the address, such as "app+0x11c9".
	Function string
}

// A Resolver locates addresses. It reads a file once, when first asked about it, and is safe for concurrent use.
type Resolver struct {
	mu      sync.Mutex
	objects map[string]*object
}

// NewResolver returns a resolver that has read nothing yet.
func NewResolver() *Resolver { return &Resolver{objects: map[string]*object{}} }

// Locate finds an instruction by its address in the file at path. For a call, that is one less than the address
// to which it returns. Code that was inlined from a library's header is placed on the line that used it.
func (r *Resolver) Locate(path string, address uint64) Location {
	if address&scriptBit != 0 {
		return Location{File: path, Line: int(uint32(address))}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects[path] == nil {
		r.objects[path] = readObject(path)
	}
	return r.objects[path].locate(address)
}
