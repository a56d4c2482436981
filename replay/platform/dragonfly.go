package platform

import (
	"errors"
	"fmt"
	"math"
)

// A dragonfly is groups of chassis of blades. Each blade is a router with some hosts.
type dragonfly struct {
	groups, chassis, blades      mesh
	perBlade                     int
	cables                       cables // by host
	hostLimiters, routerLimiters bank
}

// A mesh joins every two of size things by a cable. A dragonfly has many instances of each mesh.
type mesh struct {
	size, width int // width multiplies the bandwidth
	cables      cables
}

func parseDragonfly(parameters [][]int) (shape, error) {
	if len(parameters) != 4 || len(parameters[0]) != 2 || len(parameters[1]) != 2 ||
		len(parameters[2]) != 2 || len(parameters[3]) != 1 {
		return nil, errors.New(`a dragonfly has its groups, chassis and blades, each with the number of ` +
			`links between them, then the hosts of a blade, as in "3,4;4,3;5,1;2"`)
	}
	at := func(i int) mesh { return mesh{size: parameters[i][0], width: parameters[i][1]} }
	return &dragonfly{groups: at(0), chassis: at(1), blades: at(2), perBlade: parameters[3][0]}, nil
}

func (d *dragonfly) hosts() int {
	return product(d.groups.size, d.chassis.size, d.blades.size, d.perBlade)
}

func (d *dragonfly) wire(c *cluster) {
	d.hostLimiters = c.addHostLimiters()
	d.routerLimiters = c.addLimiters(d.hosts()/d.perBlade, func(i int) string { return fmt.Sprint("router_", i) })
	d.cables = c.addCables(d.hosts(), 1, c.hostLinkName)
	d.blades.wire(c, d.groups.size*d.chassis.size, func(i int) string {
		return fmt.Sprintf("green_link_in_group_%d_chassis_%d_between_blades", i/d.chassis.size, i%d.chassis.size)
	})
	d.chassis.wire(c, d.groups.size*d.blades.size, func(i int) string {
		return fmt.Sprintf("black_link_in_group_%d_blade_%d_between_chassis", i/d.blades.size, i%d.blades.size)
	})
	d.groups.wire(c, 1, func(int) string { return "blue_link_between_groups" })
}

// pairs is the number of ways to pick two of n things.
func pairs(n int) int { return n * (n - 1) / 2 }

func (m *mesh) wire(c *cluster, instances int, name func(instance int) string) {
	each := pairs(m.size)
	m.cables = c.addCables(product(instances, each), m.width, func(i int) string {
		high := int((1 + math.Sqrt(float64(1+8*(i%each)))) / 2) // the inverse of pairs
		return fmt.Sprintf("%s_%d_and_%d", name(i/each), i%each-pairs(high), high)
	})
}

func (m *mesh) link(instance, from, to int) LinkID {
	cable := instance*pairs(m.size) + pairs(max(from, to)) + min(from, to)
	if from < to {
		return m.cables.up(cable)
	}
	return m.cables.down(cable)
}

type router struct{ group, chassis, blade int }

func (d *dragonfly) routerOf(host int) router {
	n := host / d.perBlade
	return router{n / d.blades.size / d.chassis.size, n / d.blades.size % d.chassis.size, n % d.blades.size}
}

func (d *dragonfly) appendLimiter(route []LinkID, r router) []LinkID {
	return d.routerLimiters.appendTo(route, (r.group*d.chassis.size+r.chassis)*d.blades.size+r.blade)
}

func (d *dragonfly) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	at, target := d.routerOf(src), d.routerOf(dst)
	toBlade := func(blade int) {
		if at.blade != blade {
			route = append(d.appendLimiter(route, at),
				d.blades.link(at.group*d.chassis.size+at.chassis, at.blade, blade))
			at.blade = blade
		}
	}
	toChassis := func(chassis int) {
		if at.chassis != chassis {
			route = append(d.appendLimiter(route, at),
				d.chassis.link(at.group*d.blades.size+at.blade, at.chassis, chassis))
			at.chassis = chassis
		}
	}

	route = append(d.hostLimiters.appendTo(route, src), d.cables.up(src))
	if at.group != target.group {
		// The cable to group g leaves from blade g of chassis 0.
		if far := max(at.group, target.group); far >= d.blades.size {
			return nil, fmt.Errorf("a dragonfly with %d blades in a chassis cannot reach group %d", d.blades.size, far)
		}
		toBlade(target.group)
		toChassis(0)
		route = d.appendLimiter(append(route, d.groups.link(0, at.group, target.group)), at)
		at = router{target.group, 0, at.group}
	}
	if at.blade != target.blade {
		toBlade(target.blade)
		at.chassis = 0 // SimGrid loses track of the chassis here, and its clocks show it
	}
	toChassis(target.chassis)
	route = append(d.appendLimiter(route, target), d.cables.down(dst))
	return d.hostLimiters.appendTo(route, dst), nil
}
