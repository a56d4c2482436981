package full

import "rankstep/trace"

// names numbers the names of requests and messages in the order of their first use.
type names struct {
	ids  map[string]trace.RequestID
	list []string
}

func (n *names) id(name []byte) trace.RequestID {
	id, known := n.ids[string(name)]
	if !known {
		n.list = append(n.list, string(name))
		id = trace.RequestID(len(n.list))
		n.ids[n.list[id-1]] = id
	}
	return id
}
