package view

import (
	"fmt"
	"strings"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Details tells all about one action, as far as the replay has come. The history may be nil.
func (b *Builder) Details(ref trace.Ref, h *history.History) Details {
	if !Exists(b.trace, ref) {
		return Details{Title: fmt.Sprintf("Rank %d has no action.", ref.Rank)}
	}
	details := Details{Title: fmt.Sprintf("%s  %s", b.Places.Name(ref), wording.Printable(b.trace.Text(ref)))}
	sections := []Section{b.fields(ref), b.communicator(ref), b.timing(ref, h)}
	if a := b.trace.Action(ref); a.Kind.IsPointToPoint() {
		sections = append(sections, b.transfer(ref, &a, replay.Sender, h), b.transfer(ref, &a, replay.Receiver, h))
	}
	assumed := Section{Title: "Assumed"}
	for _, assumption := range b.trace.AssumptionsAt(ref) {
		assumed.Add(assumption.Kind.String(), "%s", wording.Printable(assumption.Message))
	}
	for _, section := range append(sections, assumed) {
		if len(section.Fields) > 0 {
			details.Sections = append(details.Sections, section)
		}
	}
	return details
}

func (b *Builder) fields(ref trace.Ref) Section {
	section := Section{Title: "Fields"}
	section.Add("rank", "%d", ref.Rank)
	section.Add("action", "%s", b.trace.Spell(new(b.trace.Action(ref))))
	for _, field := range b.trace.Fields(ref) {
		value := field.Value
		if field.Text != "" && !strings.Contains(strings.ReplaceAll(value, ",", "")+" ", field.Text+" ") {
			value += fmt.Sprintf(" (written %s)", field.Text)
		}
		if field.Note != "" {
			value += "; " + field.Note
		}
		section.Add(field.Name, "%s", wording.Printable(value))
	}
	if site := b.trace.Site(ref); site.Known() {
		if !site.Computing {
			section.Add("called at", "%s", wording.Printable(wording.NearPlace(site.At.String())))
		}
		section.Add("in the trace", "%s", b.trace.LineName(ref))
	}
	return section
}

func (b *Builder) timing(ref trace.Ref, h *history.History) Section {
	section := Section{Title: "Replay"}
	config, state := b.Engine.Config(), b.Engine.Rank(ref.Rank)
	host := config.Hosts[ref.Rank]
	section.Add("host", "%s, %v", wording.Printable(config.Platform.HostName(host)), config.Platform.Host(host).Speed)
	switch {
	case !b.Started(ref):
		section.Add("state", "not started")
	case state.Action == ref && !state.Closing:
		elapsed := b.Engine.Now() - state.Clock
		section.Add("state", "%s since %v s, for %s", b.stateOf(state), state.Clock, elapsed.Short())
	case h != nil:
		start, _ := h.Start(ref)
		if end, ended := h.End(ref); ended {
			section.Add("state", "ran from %v to %v s, for %s", start, end, (end - start).Short())
		}
	}
	if h == nil || !b.Started(ref) {
		return section
	}
	if post, ok := h.Request(ref); ok && state.Action != ref {
		section.Add("completed", "%s", b.Mention(post))
	}
	if wait, ok := h.Completer(ref); ok && wait.Index < state.Action.Index {
		section.Add("completed by", "%s", b.Mention(wait))
	}
	return section
}

// transfer is the section on what an action sends, or on what it receives.
func (b *Builder) transfer(ref trace.Ref, a *trace.Action, side replay.Side, h *history.History) Section {
	section := Section{Title: [...]string{"Sends", "Receives"}[side]}
	own := [...]*trace.Side{&a.Send, &a.Recv}[side]
	if own.Peer == trace.NullPeer {
		return section
	}
	section.Add([...]string{"payload", "room"}[side], "%s", own.Size())

	var partner trace.Ref
	var matched bool
	m := b.messagesOf(ref)[side]
	if m != nil {
		partner, matched = m.Ends[1-side].Action, m.Matched()
		section.Add("message", "%s", b.progress(entry{message: m, side: side}))
		if m.Has[replay.Sender] {
			section.Add("protocol", "%v", m.Protocol)
		}
	} else if h != nil && b.Started(ref) {
		partner, matched = h.Partner(ref, side)
	}
	other := own.Peer
	if matched {
		other = partner.Rank
		section.Add("matched with", "rank %d, %s", partner.Rank, b.Mention(partner))
	}
	if matched && side == replay.Receiver {
		sent := b.trace.Action(partner).Send
		section.Add("received", "%s, %s", unit.ExactBytes(sent.Bytes()), trace.TagName(sent.Tag))
		b.status(&section, own, &sent)
	}
	if b.isRank(other) {
		ends := [2]trace.Rank{other, other}
		ends[side] = ref.Rank
		b.route(&section, ends[replay.Sender], ends[replay.Receiver])
	}
	return section
}

// status adds what MPI's status queries say of a matched receive.
func (b *Builder) status(section *Section, receive, send *trace.Side) {
	m := b.message(send, receive)
	switch {
	case !send.Sized() || m.Room.Type() == nil:
		section.Add("get_count", "unknown, since the trace does not record derived types")
	case receive.Sized() && m.Truncated():
		section.Add("get_count", "none: the message is truncated")
	default:
		count, elements := m.Status()
		section.Add("get_count", "%v", count)
		section.Add("get_elements", "%v", elements)
	}
}

func (b *Builder) route(section *Section, from, to trace.Rank) {
	config := b.Engine.Config()
	p := config.Platform
	src, dst := config.Hosts[from], config.Hosts[to]
	links, latency, err := p.Route(src, dst, nil)
	if err != nil {
		section.Add("route", "%s", wording.Printable(err.Error()))
		return
	}
	section.Add("route", "%s to %s, latency %s",
		wording.Printable(p.HostName(src)), wording.Printable(p.HostName(dst)), latency.Short())
	for i, id := range links {
		link := p.Link(id)
		section.Add(fmt.Sprintf("link %d", i+1), "%s, %v, %s",
			wording.Printable(p.LinkName(id)), link.Bandwidth, link.Latency.Short())
	}
}
