package platform

import (
	"errors"
	"fmt"
)

// A torus joins each host to its successor in every dimension. The first coordinate varies fastest.
type torus struct {
	sizes    []int
	cables   cables // by host, then dimension
	limiters bank
}

func parseTorus(parameters [][]int) (shape, error) {
	if len(parameters) != 1 {
		return nil, errors.New(`a torus has the size of each dimension, as in "4,4,2"`)
	}
	return &torus{sizes: parameters[0]}, nil
}

func (t *torus) hosts() int { return product(t.sizes...) }

func (t *torus) wire(c *cluster) {
	t.limiters = c.addHostLimiters()
	dimensions := len(t.sizes)
	t.cables = c.addCables(product(t.hosts(), dimensions), 1, func(i int) string {
		host, size := i/dimensions, t.sizes[i%dimensions]
		stride := product(t.sizes[:i%dimensions]...)
		at := host / stride % size
		return fmt.Sprintf("link_from_%d_to_%d", host, host+((at+1)%size-at)*stride)
	})
}

func (t *torus) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	host, stride := src, 1
	for dimension, size := range t.sizes {
		at, target := src/stride%size, dst/stride%size
		// This is SimGrid's rule, which is not always the shorter way round.
		forward := at < target && target <= at+size/2 || at > size/2 && (at+size/2)%size >= target
		for at != target {
			route = t.limiters.appendTo(route, host)
			if forward {
				route = append(route, t.cables.up(host*len(t.sizes)+dimension))
				next := (at + 1) % size
				host, at = host+(next-at)*stride, next
			} else {
				next := (at + size - 1) % size
				host, at = host+(next-at)*stride, next
				route = append(route, t.cables.down(host*len(t.sizes)+dimension))
			}
		}
		stride *= size
	}
	return t.limiters.appendTo(route, dst), nil
}
