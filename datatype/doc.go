// Package datatype knows what MPI datatypes hold and how large they are.
//
// A trace names a type by an [ID], whose size is SimGrid's. A [Type] is the full description of a
// predefined or derived type, with the MPI standard's sizes on x86-64 Linux. [Parse] builds one from
// an expression such as "vector(3,2,4,int)". It gives size and bounds, the results of MPI_Get_count
// and MPI_Get_elements, and a [Layout] from which to draw it. None of these expands the type, so
// their cost depends on the expression and not on the counts in it.
//
// A [Table] has the types that a trace declares. [Compare] finds where two type signatures part, and a
// [Message] tells what a receive gets. A [Buffer] tells whether it overlaps another.
//
// A [Generation] of SimGrid's recorder says how copies of a type are written in a trace, and what a
// written count means. [Describe] gathers all of this for one type, as text or JSON.
package datatype
