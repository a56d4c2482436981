package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/replay/report/traffic"
	"rankstep/trace"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// cutComm reads "comm NAME".
func cutComm(args string) (name string, found bool) {
	name, found = strings.CutPrefix(args+" ", "comm ")
	return strings.Trim(name, ` "`), found
}

// parseComm finds a communicator by its name. "self" is that of the selected rank.
func (in *Interpreter) parseComm(name string) (trace.CommID, error) {
	ids := in.Trace().CommsNamed(name)
	if len(ids) == 0 {
		return 0, fmt.Errorf("there is no communicator %q; comms lists them", name)
	}
	hasSelected := func(id trace.CommID) bool { return in.isMember(id, in.Selected().Rank) }
	return ids[max(slices.IndexFunc(ids, hasSelected), 0)], nil
}

func (in *Interpreter) isMember(id trace.CommID, r trace.Rank) bool {
	_, member := in.Trace().Comm(id).RankOf(r)
	return member
}

// commFilter reads an optional "comm NAME". By default the name is that of the filter, which may be empty.
func (in *Interpreter) commFilter(args string) (string, error) {
	if args == "" {
		return in.Layout().Comm, nil
	}
	name, found := cutComm(args)
	if !found {
		return "", fmt.Errorf("expected comm NAME, not %q", args)
	}
	_, err := in.parseComm(name)
	return name, err
}

// filterAndShow sets the filter, and turns to a screen that obeys it.
func (in *Interpreter) filterAndShow(args string, screen view.Screen) (Result, error) {
	result, err := in.filter(args)
	result.Show = screen
	return result, err
}

// listComms lists all communicators, those of one rank, or the members of one.
func (in *Interpreter) listComms(args string) (Result, error) {
	rankText, ofRank := strings.CutPrefix(args, "rank ")
	if args != "" && !ofRank {
		return in.listMembers(args)
	}
	rank, err := in.parseRank(strings.TrimSpace(rankText))
	if err != nil {
		return Result{}, err
	}
	var ids []trace.CommID
	for id := range trace.CommID(in.Trace().Comms()) {
		if in.Trace().Comm(id).Name() != "self" && (!ofRank || in.isMember(id, rank)) {
			ids = append(ids, id)
		}
	}
	return page(in.commTable(ids))
}

func (in *Interpreter) commTable(ids []trace.CommID) string {
	headings := []string{"comm", "size", "members", "made by", "at", "freed at", "now"}
	return view.Tabulate(in.Views().Comms(ids, 0, mostRows), headings, func(c view.CommRow) []string {
		return []string{c.Name, wording.Count(c.Size), c.Members, c.Made, c.MadeAt, c.FreedAt, c.State}
	})
}

func (in *Interpreter) listMembers(name string) (Result, error) {
	id, err := in.parseComm(name)
	if err != nil {
		return Result{}, err
	}
	headings := []string{"in comm", "rank", "made at", "freed at"}
	members := view.Tabulate(in.Views().CommMembers(id, 0, mostRows), headings, func(m view.CommMemberRow) []string {
		return []string{fmt.Sprint(m.Number), fmt.Sprint(m.Rank), m.MadeAt, m.FreedAt}
	})
	return page(paragraphs(in.commTable([]trace.CommID{id}), members))
}

// trafficOn prints the messages of one communicator, by its busiest pairs.
func (in *Interpreter) trafficOn(comm string) (Result, error) {
	h, err := in.AwaitEnd()
	if err != nil {
		return Result{}, err
	}
	total, pairs := traffic.OnComm(h, comm, printedRanks)
	rows, id := table.New("pair", ">messages", ">bytes"), in.Trace().CommsNamed(comm)[0]
	for _, p := range pairs {
		rows.Add(in.Trace().MemberName(id, p.From)+" → "+in.Trace().MemberName(id, p.To),
			wording.Count(p.Messages), unit.RoundBytes(p.Bytes))
	}
	return page(fmt.Sprintf("Traffic on %s: %s in %s\n%s",
		comm, unit.RoundBytes(total.Bytes), wording.Counted(total.Messages, "message"), rows.Indented()))
}

// commNames lists each name once, for completion.
func commNames(in *Interpreter) (names []string) {
	for id := range trace.CommID(in.Trace().Comms()) {
		names = append(names, in.Trace().Comm(id).Name())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// commWords has "comm NAME" for each communicator.
func commWords(in *Interpreter) []string {
	words := commNames(in)
	for i, name := range words {
		words[i] = "comm " + name
	}
	return words
}

// commOperands has the names as a condition takes them.
func commOperands(in *Interpreter) []string {
	words := commNames(in)
	for i, name := range words {
		if strings.ContainsAny(name, ".-+@") {
			words[i] = strconv.Quote(name)
		}
	}
	return words
}
