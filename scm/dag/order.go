package dag

import (
	"fmt"
	"slices"
	"strings"
)

// sortCausally places, at each step, the first node by name whose parents are all placed.
func (g *Graph) sortCausally() error {
	waiting := make([]int, len(g.names))
	var ready []int
	for v, parents := range g.parents {
		waiting[v] = len(parents)
		if waiting[v] == 0 {
			ready = append(ready, v)
		}
	}
	for len(ready) > 0 {
		v := ready[0]
		g.order, ready = append(g.order, v), ready[1:]
		for _, child := range g.children[v] {
			waiting[child]--
			if waiting[child] == 0 {
				at, _ := slices.BinarySearch(ready, child)
				ready = slices.Insert(ready, at, child)
			}
		}
	}
	if len(g.order) < len(g.names) {
		return fmt.Errorf("the graph has a cycle: %s; remove or reverse one of these edges", g.cycle(waiting))
	}
	return nil
}

// cycle walks up from an unplaced node, which always has an unplaced parent, until it repeats.
func (g *Graph) cycle(waiting []int) string {
	var walk []int
	seen := g.newSet()
	v := slices.IndexFunc(waiting, func(n int) bool { return n > 0 })
	for !seen[v] {
		seen[v], walk = true, append(walk, v)
		v = g.parents[v][slices.IndexFunc(g.parents[v], func(p int) bool { return waiting[p] > 0 })]
	}
	names := g.named(append(walk[slices.Index(walk, v):], v))
	slices.Reverse(names)
	return strings.Join(quoteAll(names), " -> ")
}
