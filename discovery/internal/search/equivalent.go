package search

import "slices"

// longestChain bounds the edges turned on the way to turning one.
const longestChain = 50

// A Turn is one reversal, with the graph that results.
type Turn struct {
	Edge
	Graph Graph
}

// Equivalent returns the reversals that lead from g to a graph with the same
// conditional independencies and e reversed. It returns nil if there is no such
// graph, because a collider or a rule fixes e.
func (r Rules) Equivalent(g Graph, e Edge) (chain []Turn) {
	if !g.Has(e) {
		return nil
	}
	for goals := []Edge{e}; len(goals) > 0; {
		goal := goals[len(goals)-1]
		if first, blocked := g.obstacle(goal); blocked {
			goals = append(goals, first)
			if first == goal || len(goals)+len(chain) > longestChain {
				return nil
			}
			continue
		}
		g = r.turn(g, goal)
		if g == nil {
			return nil
		}
		chain = append(chain, Turn{goal, g})
		goals = slices.DeleteFunc(goals, func(goal Edge) bool { return !g.Has(goal) })
	}
	return chain
}

// obstacle returns an edge that must turn before e can. An edge turns without
// changing any independence only when its ends share all their other parents.
// One that is part of a collider is its own obstacle.
func (g Graph) obstacle(e Edge) (Edge, bool) {
	for _, other := range g[e.To] {
		switch {
		case other == e.From || g[e.From].Has(other):
		case g[other].Has(e.From):
			return Edge{other, e.To}, true
		default:
			return e, true
		}
	}
	for _, other := range g[e.From] {
		if !g[e.To].Has(other) {
			return Edge{other, e.From}, true
		}
	}
	return Edge{}, false
}
