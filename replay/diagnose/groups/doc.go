// Package groups divides the ranks into sets that stand in for the sub-communicators which a recording lost,
// either as the user names them or as the collectives suggest.
package groups
