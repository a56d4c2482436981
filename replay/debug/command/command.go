// Package command is the debugger's command language.
package command

import "rankstep/replay/debug"

// The command language is on its way here from package debug.
type (
	Interpreter = debug.Session
	Result      = debug.Result
	Command     = debug.Command
	Key         = debug.Key
)

var (
	Table      = debug.Commands
	New        = debug.New
	LineForKey = debug.LineForKey
	ExpandHome = debug.ExpandHome
)
