package why

import (
	"fmt"
	"strings"

	"rankstep/trace/table"
	"rankstep/trace/wording"
)

// How many items a list shows before it counts the rest.
const (
	shownRivals = 4
	shownHops   = 12
)

// String is the explanation as a sum, followed by the chain if that has several messages.
func (x Explanation) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "The %s of rank %d ", x.Name, x.Action.Rank)
	switch {
	case !x.Span.Ended:
		fmt.Fprintf(&b, "starts at %v.\n", x.Span.Start)
	case len(x.Parts) == 0:
		fmt.Fprintf(&b, "takes no time, at %v.\n", x.Span.Start)
	default:
		fmt.Fprintf(&b, "takes %s, from %v to %v.\n", x.Duration().Short(), x.Span.Start, x.Span.End)
	}
	sum := table.New(">", "", "")
	for _, p := range x.Parts {
		sum.Add(p.Time.Short(), p.Kind.String(), p.Detail)
	}
	b.WriteString(sum.Indented())
	if x.Note != "" {
		b.WriteString(x.Note + "\n")
	}
	if len(x.Chain) > 1 {
		b.WriteString("Each of these messages had to wait for the one before:\n" + x.chainTable())
	}
	return b.String()
}

func (x Explanation) chainTable() string {
	t := table.New("departs", "message", ">bytes", ">latency", ">transfer", ">contention", "")
	for i, h := range x.Chain {
		if i >= shownHops/2 && i < len(x.Chain)-shownHops/2 {
			if i == shownHops/2 {
				t.Add("…", fmt.Sprintf("%s more", wording.Count(len(x.Chain)-shownHops)))
			}
			continue
		}
		contention, link := "", ""
		if h.Contention != 0 {
			contention = h.Contention.Short()
		}
		if h.Sharing != nil {
			link = "on " + wording.Printable(h.Sharing.Link)
		}
		t.Add(h.Departed.String(), fmt.Sprintf("%d → %d", h.From, h.To), wording.Count(h.Bytes),
			h.Latency.Short(), h.Transfer.Short(), contention, link)
	}
	return t.Indented()
}

func (x *explainer) contentionDetail() string {
	worst := x.worstHops()
	if len(worst) == 0 {
		return "the rate changed as other messages came and went"
	}
	h, subject := worst[0], "it"
	if len(x.Chain) > 1 {
		subject = fmt.Sprintf("at worst, %d → %d", h.From, h.To)
	}
	detail := fmt.Sprintf("%s got %v of %v", subject, h.Rate(), h.Alone())
	if h.Sharing == nil {
		return detail
	}
	var rivals []string
	for _, r := range h.Sharing.Rivals {
		rival := fmt.Sprintf("%d → %d", r.From, r.To)
		if r.Back {
			rival = "acks of " + rival
		}
		rivals = append(rivals, rival)
	}
	sharing := "sharing"
	if h.Sharing.Back {
		sharing = "its acks sharing"
	}
	return fmt.Sprintf("%s, %s %s with %s", detail, sharing, wording.Printable(h.Sharing.Link), list(rivals))
}

func (x *explainer) pollDetail() string {
	s := &x.config.Settings
	if x.config.PollSeconds(&x.action) > 0 {
		return "what is left of the time that these polls took in the recorded run"
	}
	detail := fmt.Sprintf("probing for a message of unknown size, at %s a look (smpi/iprobe)", s.ProbeTime.Short())
	if x.action.Kind.IsProbe() {
		detail = fmt.Sprintf("a probe costs %s a look (smpi/iprobe)", s.ProbeTime.Short())
	}
	if x.action.Kind.IsCompletion() && len(x.Chain) == 0 {
		detail = fmt.Sprintf("a test costs %s (smpi/test)", s.TestTime.Short())
	}
	if s.GrowPolls {
		detail += ", and as much again for each that has just failed on any rank"
	}
	return detail
}

// list joins the first few items, and counts the rest.
func list(items []string) string {
	if more := len(items) - shownRivals; more > 1 {
		items = append(items[:shownRivals], wording.Count(more)+" more")
	}
	return wording.And(items)
}
