package scene

import (
	"fmt"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Sheet tells all about one action, as far as the replay has come. The history may be nil.
func (s *Scene) Sheet(ref trace.Ref, h *history.History) view.Sheet {
	if !view.Exists(s.trace, ref) {
		return view.Sheet{Title: fmt.Sprintf("Rank %d has no action.", ref.Rank)}
	}
	sheet := view.Sheet{Title: fmt.Sprintf("%v  %s", s.Places.Of(ref), wording.Printable(s.trace.Text(ref)))}
	sections := []view.Section{s.fields(ref), s.timing(ref, h)}
	if a := s.trace.Action(ref); a.Kind.IsPointToPoint() {
		sections = append(sections, s.transfer(ref, &a, replay.Sender, h), s.transfer(ref, &a, replay.Receiver, h))
	}
	assumed := view.Section{Title: "Assumed"}
	for _, assumption := range s.trace.AssumptionsAt(ref) {
		assumed.Add(assumption.Kind.String(), "%s", wording.Printable(assumption.Message))
	}
	for _, section := range append(sections, assumed) {
		if len(section.Fields) > 0 {
			sheet.Sections = append(sheet.Sections, section)
		}
	}
	return sheet
}

func (s *Scene) fields(ref trace.Ref) view.Section {
	section := view.Section{Title: "Fields"}
	section.Add("rank", "%d", ref.Rank)
	section.Add("action", "%v", s.trace.Kind(ref))
	for _, field := range s.trace.Fields(ref) {
		value := field.Value
		if field.Text != "" && !strings.Contains(strings.ReplaceAll(value, ",", "")+" ", field.Text+" ") {
			value += fmt.Sprintf(" (written %s)", field.Text)
		}
		if field.Note != "" {
			value += "; " + field.Note
		}
		section.Add(field.Name, "%s", wording.Printable(value))
	}
	if source := s.trace.Source(ref); source.Line > 0 {
		section.Add("called at", "%s", wording.Printable(source.String()))
	}
	return section
}

func (s *Scene) timing(ref trace.Ref, h *history.History) view.Section {
	section := view.Section{Title: "Replay"}
	config, state := s.Engine.Config(), s.Engine.Rank(ref.Rank)
	host := config.Hosts[ref.Rank]
	section.Add("host", "%s, %v", wording.Printable(config.Platform.HostName(host)), config.Platform.Host(host).Speed)
	switch {
	case !s.Started(ref):
		section.Add("state", "not started")
	case state.Action == ref && !state.Closing:
		section.Add("state", "%s since %v s, for %s", s.stateOf(state), state.Clock, (s.Engine.Now() - state.Clock).Short())
	case h != nil:
		start, _ := h.Start(ref)
		if end, ended := h.End(ref); ended {
			section.Add("state", "ran from %v to %v s, for %s", start, end, (end - start).Short())
		}
	}
	if h == nil || !s.Started(ref) {
		return section
	}
	if post, ok := h.Request(ref); ok && state.Action != ref {
		section.Add("completed", "%s", s.Mention(post))
	}
	if wait, ok := h.Completer(ref); ok && wait.Index < state.Action.Index {
		section.Add("completed by", "%s", s.Mention(wait))
	}
	return section
}

// transfer is the section on what an action sends, or on what it receives.
func (s *Scene) transfer(ref trace.Ref, a *trace.Action, side replay.Side, h *history.History) view.Section {
	section := view.Section{Title: [...]string{"Sends", "Receives"}[side]}
	own := [...]*trace.Side{&a.Send, &a.Recv}[side]
	if own.Peer == trace.NullPeer {
		return section
	}
	section.Add([...]string{"payload", "room"}[side], "%s", own.Size())

	var partner trace.Ref
	var matched bool
	m := s.messagesOf(ref)[side]
	if m != nil {
		partner, matched = m.Ends[1-side].Action, m.Matched()
		section.Add("message", "%s", s.progress(entry{message: m, side: side}))
		if m.Has[replay.Sender] {
			section.Add("protocol", "%v", m.Protocol)
		}
	} else if h != nil && s.Started(ref) {
		partner, matched = h.Partner(ref, side)
	}
	other := own.Peer
	if matched {
		other = partner.Rank
		section.Add("matched with", "rank %d, %s", partner.Rank, s.Mention(partner))
	}
	if matched && side == replay.Receiver {
		sent := s.trace.Action(partner).Send
		section.Add("received", "%s, %s", unit.ExactBytes(sent.Bytes()), trace.TagName(sent.Tag))
		status(&section, own, &sent)
	}
	if other >= 0 && int(other) < s.trace.Ranks() {
		ends := [2]trace.Rank{other, other}
		ends[side] = ref.Rank
		s.route(&section, ends[replay.Sender], ends[replay.Receiver])
	}
	return section
}

// status adds what MPI's status queries say of a matched receive.
func status(section *view.Section, receive, send *trace.Side) {
	switch {
	case !send.Sized() || receive.Type.Size() == 0:
		section.Add("get_count", "unknown, since the trace does not record derived types")
	case receive.Sized() && send.Bytes() > receive.Bytes():
		section.Add("get_count", "none: the message is truncated")
	default:
		// For a predefined type the two are the same.
		count := receive.Type.GetCount(send.Bytes())
		section.Add("get_count", "%v", count)
		section.Add("get_elements", "%v", count)
	}
}

func (s *Scene) route(section *view.Section, from, to trace.Rank) {
	config := s.Engine.Config()
	p := config.Platform
	src, dst := config.Hosts[from], config.Hosts[to]
	links, latency, err := p.Route(src, dst, nil)
	if err != nil {
		section.Add("route", "%s", wording.Printable(err.Error()))
		return
	}
	section.Add("route", "%s to %s, latency %s", wording.Printable(p.HostName(src)), wording.Printable(p.HostName(dst)), latency.Short())
	for i, id := range links {
		link := p.Link(id)
		section.Add(fmt.Sprintf("link %d", i+1), "%s, %v, %s", wording.Printable(p.LinkName(id)), link.Bandwidth, link.Latency.Short())
	}
}
