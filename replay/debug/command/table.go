package command

import (
	"slices"

	"rankstep/replay/debug"
	"rankstep/replay/report/stats"
)

// Table lists every command, group after group.
var Table []Command

// The table is filled here because help, which is in it, reads it.
func init() {
	group := func(name string, commands []Command) []Command {
		for i := range commands {
			commands[i].Group = name
		}
		return commands
	}
	Table = slices.Concat(
		group("Moving", motions), group("Selecting", selections), group("Breakpoints", breakpointCommands),
		group("Looking", looks), group("Collectives", collectiveCommands), group("Time", timeCommands),
		group("Display", displayCommands), group("Session", sessionCommands),
	)
}

var motions = []Command{{
	Name: "step", Aliases: []string{"s"}, Args: "[N]", Help: "start the next action",
	Keys: []Key{{"n", "step", "step"}}, run: counted(forwards, (*debug.Session).Step), repeats: true,
}, {
	Name: "back", Aliases: []string{"reverse-step"}, Args: "[N]", Help: "go back one action",
	Keys: []Key{{"p", "back", "back"}}, run: counted(backwards, (*debug.Session).Step), repeats: true,
}, {
	Name: "next", Args: "[RANK]", Help: "go to the selected rank's next action",
	Keys: []Key{{"N", "next", "rank's next"}}, run: towards(forwards, (*Interpreter).next), repeats: true,
}, {
	Name: "prev", Aliases: []string{"reverse-next"}, Args: "[RANK]", Help: "go to its previous action",
	Details: "That is the last to start before the present position.",
	Keys:    []Key{{"P", "prev", "rank's previous"}}, run: towards(backwards, (*Interpreter).next), repeats: true,
}, {
	Name: "continue", Aliases: []string{"c"}, Help: "run to a breakpoint, a failure or the end",
	Details: "Any key interrupts it. No other motion but `reverse-continue` stops at breakpoints.",
	Keys:    []Key{{"c", "continue", "continue"}},
	run:     undoable(towards(forwards, (*Interpreter).continueTo)), repeats: true,
}, {
	Name: "reverse-continue", Aliases: []string{"rc"}, Help: "run back to a breakpoint or the start",
	Keys: []Key{{"C", "reverse-continue", "run back"}},
	run:  undoable(towards(backwards, (*Interpreter).continueTo)), repeats: true,
}, {
	Name: "goto", Args: "WHERE", Help: "jump to a step, a time, a line or a bookmark",
	Details: "WHERE is a position such as `27` or `27.3`, `start`, `end`, a time with its unit such as `1.5s`, " +
		"`FILE:LINE`, " +
		"`selected`, `collective N` or a bookmark's name. A time leads to the last position at or before it.",
	Keys: []Key{{"g", "goto start", "start"}, {"G", "goto end", "end"}},
	run:  undoable((*Interpreter).goTo), words: destinations,
}, {
	Name: "until", Args: "[FILE:LINE]", Help: "run to the selected line, forwards or back",
	Details: "For a line of the program it goes to the rank's next pass, or to its last if none is left. " +
		"`goto` goes to the first.",
	Keys: []Key{{"r", "until", "run to line"}}, words: fileWords,
	run: undoable(parsed((*Interpreter).parseNextPass, (*Interpreter).until)),
}, {
	Name: "finding", Args: "[N]", Help: "jump to the next finding",
	Details: "It selects the line at fault. The notes come after the findings, and are counted apart.",
	Keys:    []Key{{"f", "finding", "finding"}}, run: undoable((*Interpreter).goToFinding), repeats: true,
}, {
	Name: "message", Args: "[N]", Help: "go on by one message, also inside a collective",
	Details: "It stops where a message is sent or arrives, and where an action starts.",
	Keys:    []Key{{"]", "message", "next message"}},
	run:     counted(forwards, (*debug.Session).MoveByMessages), repeats: true,
}, {
	Name: "message-back", Args: "[N]", Help: "go back by one message",
	Keys: []Key{{"[", "message-back", "previous message"}},
	run:  counted(backwards, (*debug.Session).MoveByMessages), repeats: true,
}, {
	Name: "move", Args: "[N]", Help: "go to the very next position",
	Keys: []Key{{")", "move", "next move"}}, run: counted(forwards, (*debug.Session).Move), repeats: true,
}, {
	Name: "move-back", Args: "[N]", Help: "go to the position just before",
	Keys: []Key{{"(", "move-back", "previous move"}}, run: counted(backwards, (*debug.Session).Move), repeats: true,
}, {
	Name: "undo", Help: "take back the last jump",
	Details: "Jumps are the motions that go by more than an action, and the commands that select.",
	Keys:    []Key{{"u", "undo", "undo"}}, run: (*Interpreter).undo, repeats: true,
}, {
	Name: "bookmark", Args: "[NAME]", Help: "name this position, for goto",
	Keys: []Key{{"B", "bookmark", "bookmark"}}, run: (*Interpreter).setBookmark,
}, {
	Name: "bookmarks", Help: "list the bookmarks", run: (*Interpreter).listBookmarks,
}}

var selections = []Command{{
	Name: "rank", Args: "RANK", Help: "select the action that a rank is in",
	run: undoable(parsed((*Interpreter).parseRank, (*Interpreter).selectRank)),
}, {
	Name: "select", Args: "FILE:LINE", Help: "select a line",
	run: undoable(onLine((*Interpreter).selectAction)), words: fileWords,
}, {
	Name: "search", Args: "[TEXT]", Help: "select the next line that holds a text",
	Details: "It reads the selected rank's lines first, then those of the next ranks, in any letter case. " +
		"If no line holds the text as written, it tries them as shown, such as `tag 4`. " +
		"`comm NAME` finds the next action on a communicator. With no text it repeats the last search.",
	words: commWords,
	Keys:  []Key{{".", "search", "search on"}},
	run:   undoable(towards(forwards, (*Interpreter).search)), repeats: true,
}, {
	Name: "search-back", Args: "[TEXT]", Help: "select the previous one", words: commWords,
	Keys: []Key{{",", "search-back", "search back"}},
	run:  undoable(towards(backwards, (*Interpreter).search)), repeats: true,
}, {
	Name: "match", Args: "[RANK]", Help: "select the other end of the selected action",
	Details: "That is the receive of a send, the send of a receive, the request of a wait, or the same collective " +
		"on the next rank or on RANK.",
	Keys: []Key{{"m", "match", "match"}}, run: undoable((*Interpreter).match), repeats: true,
}, {
	Name: "request", Help: "select the wait for a request, or its request",
	Keys: []Key{{"M", "request", "wait or request"}}, run: undoable(onLine((*Interpreter).request)), repeats: true,
}}

var breakpointCommands = []Command{{
	Name: "break", Aliases: []string{"b"}, Args: "[WHERE] [if CONDITION]", Help: "stop where a fitting action starts",
	Details: "WHERE is `FILE:LINE` in the trace or in the traced program, or an action's name. " +
		"With no argument it sets or clears a breakpoint on the selected line.",
	Keys: []Key{{"b", "break", "break"}}, run: (*Interpreter).setBreakpoint, words: breakWords,
}, {
	Name: "tbreak", Args: "[WHERE] [if CONDITION]", Help: "set a breakpoint that stops once",
	run: (*Interpreter).setTemporary, words: breakWords,
}, {
	Name: "breakpoints", Help: "list the breakpoints and their hits", run: (*Interpreter).listBreakpoints,
}, {
	Name: "ignore", Args: "NUMBER COUNT", Help: "pass over a breakpoint's next hits", run: (*Interpreter).ignore,
}, {
	Name: "disable", Args: "[NUMBER...]", Help: "turn breakpoints off, by default all", run: disable,
	Details: "Here and in `ignore`, `enable` and `delete`, the number `last` is the newest breakpoint.",
}, {
	Name: "enable", Args: "[NUMBER...]", Help: "turn them on again", run: enable,
}, {
	Name: "delete", Args: "[NUMBER...]", Help: "delete breakpoints, by default all", run: remove,
}}

var looks = []Command{{
	Name: "where", Help: "print the step, the time and the action just started", run: (*Interpreter).where,
}, {
	Name: "ranks", Help: "show each rank's clock, state and action", run: (*Interpreter).ranks,
}, {
	Name: "requests", Help: "show the pending requests", run: (*Interpreter).requests,
}, {
	Name: "queues", Args: "[RANKS]", Help: "show sends, receives and unexpected messages",
	Details: "Each comes with its protocol, age, bytes moved and the link that limits it. " +
		"RANKS is a set such as `0-3,8` or `comm NAME`, by default all.",
	run: (*Interpreter).queues, words: commWords,
}, {
	Name: "comms", Args: "[NAME | rank RANK]", Help: "list the communicators",
	Details: "Each comes with its members in its own order, and where it was made and freed. " +
		"NAME lists that for each member of one, and RANK limits the list to those of a rank.",
	Keys: []Key{{"K", "comms", "communicators"}}, run: (*Interpreter).listComms, words: commNames,
}, {
	Name: "list", Args: "[N]", Help: "show the trace around the selected line", run: (*Interpreter).list,
	Details: "`▶` marks the action that the rank is in, `▸` the selection, `●` a breakpoint and `*` the critical " +
		"path.",
}, {
	Name: "code", Help: "show the program's source at the selected line", run: (*Interpreter).code,
	Details: "It needs `location` lines, and the file that they name, at that path or beside the trace.",
}, {
	Name: "inspect", Args: "[FILE:LINE]", Help: "decode every field of the selected action",
	Details: "For a message it adds the other end, what `MPI_Get_count` and `MPI_Get_elements` return, and the " +
		"route link by link.",
	Keys: []Key{{"enter", "inspect", "inspect"}}, run: onLine((*Interpreter).inspect), words: fileWords,
}, {
	Name: "findings", Help: "show the verdict and all findings", run: (*Interpreter).listFindings,
}, {
	Name: "assumptions", Help: "list the readings that had to be chosen", run: (*Interpreter).assumptions,
}, {
	Name: "types", Args: "[TYPE | selected]", run: (*Interpreter).types,
	Help: "list the datatypes that the trace names",
	Details: "With a name or a type expression, it draws that type. With `selected`, it draws both buffers of the " +
		"selected action's message.",
}}

var collectiveCommands = []Command{{
	Name: "collective", Args: "[N]", Help: "show one collective across its ranks",
	Details: "By default it is the selected one, or else the selected rank's next. " +
		"Ranks that are alike share a row, and odd ones come first. In a full trace, a collective with counts by " +
		"rank has its [buffers](screen.md#2-collective) drawn.",
	run: onCollective((*Interpreter).membersPage),
}, {
	Name: "matrix", Args: "[N]", Help: "show its counts by sender and receiver",
	run:     onCollective((*Interpreter).matrixPage),
	Details: "`8≠12` is a pair in which 8 bytes are sent and 12 expected.",
}, {
	Name: "rounds", Args: "[N]", Help: "show its algorithm's messages round by round",
	run:     onCollective((*Interpreter).roundsPage),
	Details: "`✓` marks a round that a rank has finished, and `▶` one that it is in.",
}, {
	Name: "collectives", Args: "[comm NAME]", Help: "list all collectives, with duration and imbalance",
	run: (*Interpreter).listCollectives, words: commWords,
	Details: "Both count from the first arrival: the duration to the last departure, and the imbalance to the " +
		"last arrival.",
}, {
	Name: "next-collective", Args: "[RANK]", Help: "run to the selected rank's next collective",
	Keys: []Key{{"}", "next-collective", "next collective"}},
	run:  undoable(towards(forwards, (*Interpreter).nextCollective)), repeats: true,
}, {
	Name: "prev-collective", Args: "[RANK]", Help: "run back to its previous one",
	Keys: []Key{{"{", "prev-collective", "previous collective"}},
	run:  undoable(towards(backwards, (*Interpreter).nextCollective)), repeats: true,
}}

var timeCommands = []Command{{
	Name: "why", Args: "[FILE:LINE]", Help: "show the arithmetic behind the selected action's time",
	Keys: []Key{{"w", "why", "why"}}, run: onLine((*Interpreter).why), words: fileWords,
}, {
	Name: "stats", Args: "[--verbose]", Help: "say what limits the run, where, and what could be gained",
	run: (*Interpreter).stats, words: func(*Interpreter) []string { return []string{"--verbose"} },
}, {
	Name: "traffic", Args: "[comm NAME]", Help: "show message sizes, and the busiest pairs and links",
	Details: "For one communicator it shows the total and the busiest pairs.",
	run:     (*Interpreter).traffic, words: commWords,
}, {
	Name: "waits", Help: "show the wait states", run: onStats((*stats.Stats).WaitsText),
}, {
	Name: "worst", Args: "[N | STATE | rank RANK]", Help: "jump to the longest wait",
	Details: "It can also be the Nth longest, a rank's longest, or the longest of `late-sender`, `late-receiver` " +
		"or `wait-at-collective`.",
	Keys: []Key{{"W", "worst", "worst wait"}}, run: undoable((*Interpreter).worst), words: waitStates,
}, {
	Name: "critical", Help: "sum up the critical path by rank and line", run: onStats((*stats.Stats).CriticalText),
}, {
	Name: "critical-next", Help: "go to the next action on the critical path",
	Keys: []Key{{">", "critical-next", "along the critical path"}},
	run:  undoable(towards(forwards, (*Interpreter).nextCritical)), repeats: true,
}, {
	Name: "critical-prev", Help: "go to the previous one",
	Keys: []Key{{"<", "critical-prev", "back along it"}},
	run:  undoable(towards(backwards, (*Interpreter).nextCritical)), repeats: true,
}}

var displayCommands = []Command{{
	Name: "filter", Aliases: []string{"only"}, Args: "[RANKS]", Help: "show only some ranks, or all again",
	Details: "`comm NAME` also limits the list of collectives and the traffic to that communicator.",
	run:     (*Interpreter).filter, words: commWords,
}, {
	Name: "pin", Args: "[RANKS]", Help: "keep a rank at the top, or let it go",
	Keys: []Key{{"*", "pin", "pin"}}, run: (*Interpreter).pin, words: commWords,
}, {
	Name: "unfold", Args: "[on|off]", Help: "give each rank a row of its own",
	Keys: []Key{{"U", "unfold", "unfold"}}, run: (*Interpreter).unfold, words: onOrOff,
}, {
	Name: "hide-compute", Args: "[on|off]", Help: "leave compute lines out of the trace",
	Details: "Then `next`, `prev` and `search` pass over them too.",
	Keys:    []Key{{"H", "hide-compute", "hide compute"}}, run: (*Interpreter).toggleCompute, words: onOrOff,
}}

var sessionCommands = []Command{{
	Name: "whatif", Aliases: []string{"what-if"}, Args: "[SWITCH [VALUE]]",
	Help: "replay under other rules, and compare",
	Details: "The value `off` takes one switch back, and `whatif reset` all. " +
		"With no argument it lists the switches.",
	run: (*Interpreter).whatIf, words: switchWords,
}, {
	Name: "edit", Args: "[source|trace|FILE:LINE]", Help: "open the selected line in $EDITOR, then reload",
	Details: "It opens the program's source if that is on disk, and otherwise the trace. In the trace's pane, " +
		"the key opens the trace. A line of the trace that cannot be read comes first.",
	Keys: []Key{{"e", "edit", "edit"}}, run: (*Interpreter).edit, words: fileWords,
}, {
	Name: "reload", Help: "read the trace again", run: (*Interpreter).reload,
	Details: "The position, the selection, breakpoints and bookmarks stay with their actions.",
}, {
	Name: "save", Args: "FILE", Help: "write breakpoints and position as a script", run: (*Interpreter).save,
	Details: "What-if switches and bookmarks go with them. It overwrites only a file that it wrote.",
}, {
	Name: "source", Args: "FILE", Help: "run the commands in a file", run: (*Interpreter).source,
}, {
	Name: "help", Args: "[COMMAND]", Help: "list the commands, or explain one",
	Keys: []Key{{"?", "help", "help"}}, run: (*Interpreter).help, words: commandNames,
}, {
	Name: "quit", Aliases: []string{"q", "exit"}, Help: "leave the debugger",
	Keys: []Key{{"q", "quit", "quit"}},
	run:  func(*Interpreter, string) (Result, error) { return Result{Quit: true}, nil },
}}
