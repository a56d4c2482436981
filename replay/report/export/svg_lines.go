package export

import (
	"math/rand/v2"
	"slices"

	"rankstep/replay/report/critical"
	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

const (
	messageStroke  = `stroke="#444444" stroke-width="1.2" stroke-opacity="0.75" marker-end="url(#arrow)"`
	criticalStroke = `stroke="#000000" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round"`
	// lineHeight is where lines meet a bar, as a share of its height. The names of calls are above.
	lineHeight = 0.85
)

func (p *picture) anchor(t unit.Seconds, r trace.Rank) point {
	return point{p.x(t), p.y(p.rowOf[r], lineHeight)}
}

func (p *picture) drawMessages() {
	messages, total := p.sampleMessages()
	if len(messages) < total {
		p.omissions = append(p.omissions,
			"Arrows show "+wording.Count(len(messages))+" of "+wording.Counted(total, "message")+".")
	}
	if len(messages) == 0 {
		return
	}
	p.legend = append(p.legend, legendEntry{name: "point-to-point message", line: messageStroke})
	p.printf(`<marker id="arrow" markerWidth="8" markerHeight="6" refX="8" refY="3" orient="auto">` +
		`<path d="M0 0L8 3L0 6z" fill="#444444"/></marker>` + "\n")
	for _, m := range messages {
		p.line(p.anchor(m.Sent, m.Send.Rank), p.anchor(m.Received, m.Receive.Rank), messageStroke)
	}
}

// sampleMessages counts the selected messages, and returns those between two rows, or a random few of them if they are
// too many. A regular sample could meet the same place of a loop each time.
func (p *picture) sampleMessages() (sample []timeline.Message, total int) {
	random, between := rand.New(rand.NewPCG(1, 1)), 0
	for action := range p.actions() {
		m, ok := p.message(action.ref)
		if !ok {
			continue
		}
		total++
		if p.rowOf[m.Send.Rank] == p.rowOf[m.Receive.Rank] {
			continue
		}
		between++
		if between <= maxMessages {
			sample = append(sample, m)
		} else if i := random.IntN(between); i < maxMessages {
			sample[i] = m
		}
	}
	if between > maxMessages {
		random.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
		sample = sample[:fewMessages]
	}
	return sample, total
}

// A stroke is a straight piece of the critical path.
type stroke struct{ from, to point }

func (p *picture) drawCriticalPath() {
	path := critical.Find(p.History)
	strokes, ok := p.pathStrokes(path)
	if !ok {
		strokes = p.busiestRows(path)
		p.omissions = append(p.omissions, "The critical path is marked only where it spends most time.")
	}
	if len(strokes) == 0 {
		return
	}
	p.legend = append(p.legend, legendEntry{name: "critical path", line: criticalStroke})
	for _, s := range strokes {
		p.line(s.from, s.to, criticalStroke)
	}
}

// pathStrokes follows the path along ranks and across its messages. It fails if that takes too many strokes.
func (p *picture) pathStrokes(path *critical.Path) (strokes []stroke, ok bool) {
	for s := range path.All() {
		sender, receiver := p.Cause(s.Action).Rank, s.Action.Rank
		if s.To <= p.from || s.From >= p.to || !p.chosen[sender] || !p.chosen[receiver] {
			continue
		}
		from, to := p.anchor(s.From, sender), p.anchor(s.To, receiver)
		rise := to.y - from.y
		if s.From < p.from {
			from.y += rise * float64((p.from-s.From)/(s.To-s.From))
		}
		if s.To > p.to {
			to.y -= rise * float64((s.To-p.to)/(s.To-s.From))
		}
		strokes = extend(strokes, stroke{from, to})
		if len(strokes) > maxStrokes {
			return nil, false
		}
	}
	return strokes, true
}

// extend adds a stroke, or lengthens the last if both lie in one row and meet.
func extend(strokes []stroke, s stroke) []stroke {
	if n := len(strokes) - 1; n >= 0 && strokes[n].to == s.from && strokes[n].from.y == s.from.y && s.from.y == s.to.y {
		strokes[n].to = s.to
		return strokes
	}
	return append(strokes, s)
}

// busiestRows marks in each column the row in which the path spends most time.
func (p *picture) busiestRows(path *critical.Path) (strokes []stroke) {
	spent := make([][maxRows]unit.Seconds, columns)
	for s := range path.All() {
		if !p.chosen[s.Action.Rank] {
			continue
		}
		for column := max(0, p.view.Column(s.From)); column <= min(p.view.Column(s.To), columns-1); column++ {
			overlap := min(s.To, p.view.Time(column+1)) - max(s.From, p.view.Time(column))
			spent[column][p.rowOf[s.Action.Rank]] += max(0, overlap)
		}
	}
	for column := range spent {
		if most := slices.Max(spent[column][:]); most > 0 {
			r := p.rows[slices.Index(spent[column][:], most)][0]
			strokes = extend(strokes, stroke{p.anchor(p.view.Time(column), r), p.anchor(p.view.Time(column+1), r)})
		}
	}
	return strokes
}
