package platform

// The names of the two halves of a split link end in these.
const (
	upSuffix   = "_UP"
	downSuffix = "_DOWN"
)

// A bank is consecutive links, one for each of a set of things. The zero bank has none.
type bank LinkID

// appendTo adds the link of thing i to a route, if the bank has links.
func (b bank) appendTo(route []LinkID, i int) []LinkID {
	if b == 0 {
		return route
	}
	return append(route, LinkID(b)+LinkID(i))
}

// cables are consecutive links that can be crossed both ways. A split cable is two links.
type cables struct {
	first LinkID
	split bool
}

func (c cables) up(i int) LinkID {
	if c.split {
		return c.first + LinkID(2*i)
	}
	return c.first + LinkID(i)
}

func (c cables) down(i int) LinkID {
	if c.split {
		return c.up(i) + 1
	}
	return c.up(i)
}

func (p *Platform) addLink(name string, link Link, role role) LinkID {
	return LinkID(p.addBank(1, link, role, func(int) string { return name }))
}

func (p *Platform) addBank(count int, link Link, role role, name func(int) string) bank {
	return bank(p.links.add(count, linkRun{link, role}, name))
}

func (p *Platform) addCables(count int, link Link, split bool, name func(int) string) cables {
	if !split {
		return cables{LinkID(p.addBank(count, link, cable, name)), false}
	}
	half := func(i int) string { return name(i/2) + [...]string{upSuffix, downSuffix}[i%2] }
	return cables{LinkID(p.addBank(2*count, link, cable, half)), true}
}
