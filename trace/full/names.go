package full

import (
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// names numbers the names of requests and messages in the order of their first use.
type names struct {
	// numbered has the names that end in a number, such as r17, in groups that differ only in its last two digits.
	// A run that counts its requests has millions, which would be slow to find one by one.
	numbered map[string]*[100]trace.RequestID
	others   map[string]trace.RequestID
	list     trace.NameList
}

// mostGroups bounds the room that names waste whose numbers lie far apart.
func (n *names) mostGroups() int { return 1<<10 + n.list.Len()/8 }

func (n *names) id(name []byte) trace.RequestID {
	var slot *trace.RequestID
	stem := max(len(name)-2, 0)
	if last, end := syntax.ScanDigits(name, stem); end == stem+2 {
		group := n.numbered[string(name[:stem])]
		if group == nil && len(n.numbered) < n.mostGroups() {
			group = new([100]trace.RequestID)
			n.numbered[string(name[:stem])] = group
		}
		if group != nil {
			slot = &group[last]
		}
	}
	if slot != nil && *slot != 0 {
		return *slot
	}
	id := n.others[string(name)] // also one that came before its group
	if id == 0 {
		id = n.list.Add(name)
	}
	if slot != nil {
		*slot = id
	} else {
		n.others[string(name)] = id
	}
	return id
}
