package view

import "rankstep/trace/table"

// The columns of the lists that both scripts and the screen show. The screen's titles are shorter in
// places, and those with leading spaces leave room for the mark of a change.
var (
	RankColumns = table.Columns{
		{Title: "rank", Min: 4}, {Title: "clock"}, {Title: "since", Right: true, Min: 9, Spare: 1},
		{Title: "  state", Text: "state", Min: 9}, {Title: "action"}, {Title: "at", Text: "line", Spare: 2},
	}
	LineColumns = table.Columns{
		{}, {Text: "line", Only: table.InText}, {Text: "start", Min: 8, Spare: 1}, {Text: "action"},
		{Text: "source", Only: table.InText},
	}
	RequestColumns = table.Columns{
		{Text: "ranks"}, {Text: "action"}, {Text: "tag"}, {Text: "size"}, {Only: table.OnScreen},
		{Text: "state", Loose: true},
		{Text: "line", Only: table.InText},
	}
	QueueColumns = table.Columns{
		{Title: "  ranks", Text: "rank"}, {Title: "queue"}, {Text: "ranks", Only: table.InText},
		{Title: "tag", Spare: 2}, {Title: "size", Spare: 3}, {Title: "protocol"}, {Title: "age", Right: true},
		{Title: "moved"}, {Title: "limited by", Spare: 1}, {Title: "at", Spare: 2, Only: table.OnScreen},
		{Title: "state", Spare: 4, Loose: true, Only: table.OnScreen}, {Text: "line", Only: table.InText},
	}
	MemberColumns = table.Columns{
		{Title: "rank"}, {Title: "in comm"}, {Title: "state"}, {Title: "arrived", Spare: 1},
		{Title: "call"}, {Title: "at", Only: table.OnScreen}, {Title: "root"},
		{Title: "send", Text: "sends"}, {Title: "receive", Text: "receives"},
		{Title: "bytes out", Right: true, Spare: 3, Only: table.OnScreen},
		{Title: "bytes in", Right: true, Spare: 3, Only: table.OnScreen},
		{Text: "line", Only: table.InText}, {Text: "differs in", Only: table.InText}, {Text: "now", Loose: true},
	}
	BufferColumns = table.Columns{
		{Title: "block"}, {Title: "at", Right: true}, {Title: "count", Right: true}, {Title: "buffer"}, {Loose: true},
	}
	CollectiveColumns = table.Columns{
		{Title: "#", Text: "number", Right: true}, {Title: "comm"}, {Title: "call"},
		{Text: "ranks", Only: table.InText}, {Title: "at", Only: table.OnScreen}, {Title: "start", Spare: 2},
		{Title: "takes", Text: "duration", Right: true}, {Title: "imbalance", Right: true, Spare: 1},
		{Text: "line", Only: table.InText},
	}
	TypeColumns = table.Columns{
		{Title: "id", Right: true}, {Title: "type"}, {Title: "size", Right: true}, {Title: "uses", Right: true},
		{Title: "bytes", Right: true, Spare: 1}, {Text: "first at", Only: table.InText},
	}
)
