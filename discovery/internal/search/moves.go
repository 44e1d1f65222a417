package search

import "slices"

const (
	// suspectsTried is how many further parents are fitted for a variable at a time.
	suspectsTried = 3
	// longestChain bounds the edges turned on the way to turning one.
	longestChain = 50
)

// steps lists the moves that add or remove one edge.
func (s Search) steps(g Graph) (moves []move) {
	for child := range g {
		for _, e := range g.edgesInto(child) {
			moves = append(moves, func(g Graph) Graph { return s.remove(g, e) })
		}
		for rank := range suspectsTried {
			moves = append(moves, func(g Graph) Graph { return s.add(g, child, rank) })
		}
	}
	return moves
}

// turns lists the moves that reverse an edge and mend its neighbourhood.
func (s Search) turns(g Graph) (moves []move) {
	for _, e := range g.Edges() {
		moves = append(moves, func(g Graph) Graph { return s.Tuck(g, e) })
	}
	return moves
}

func (g Graph) edgesInto(child int) (edges []Edge) {
	for _, parent := range g[child] {
		edges = append(edges, Edge{parent, child})
	}
	return edges
}

func (s Search) remove(g Graph, e Edge) Graph {
	if s.Required[e] {
		return nil
	}
	return g.Without(e)
}

// add gives child the suspect of the given rank among those that the rules admit.
func (s Search) add(g Graph, child, rank int) Graph {
	for _, suspect := range s.Suspects(child, g[child]) {
		if e := (Edge{suspect, child}); s.Admits(g, e) {
			if rank--; rank < 0 {
				return g.With(e)
			}
		}
	}
	return nil
}

// Tuck reverses an edge, cuts the other paths that would then close a cycle,
// and chooses afresh the parents of each variable that this disturbs. It
// returns nil if the rules do not allow the reversal.
func (s Search) Tuck(g Graph, e Edge) Graph {
	if !g.Has(e) {
		return nil
	}
	disturbed := []int{e.From, e.To}
	for v, above := range g.ancestors(e.To) {
		if cut := (Edge{e.From, v}); above && v != e.To && g.Has(cut) {
			if g = s.remove(g, cut); g == nil {
				return nil
			}
			disturbed = append(disturbed, v)
		}
	}
	if g = s.turn(g, e); g == nil {
		return nil
	}
	for _, v := range disturbed {
		g = s.reselect(g, v, e.Reversed())
	}
	return g
}

// reselect adds and removes parents of one variable for as long as that helps.
func (s Search) reselect(g Graph, child int, keep Edge) Graph {
	for range g {
		var options []Graph
		for rank := range suspectsTried {
			options = append(options, s.add(g, child, rank))
		}
		next := s.best(g, options)
		if next == nil {
			break
		}
		g = next
	}
	for {
		var options []Graph
		for _, e := range g.edgesInto(child) {
			if e != keep {
				options = append(options, s.remove(g, e))
			}
		}
		next := s.best(g, options)
		if next == nil {
			return g
		}
		g = next
	}
}

// best returns the option that most improves g, or nil if none does.
func (s Search) best(g Graph, options []Graph) (best Graph) {
	most := leastGain
	for _, option := range options {
		if option == nil {
			continue
		}
		if gain := s.Gain(g, option); gain > most {
			best, most = option, gain
		}
	}
	return best
}

// A Turn is one reversal, with the graph that results.
type Turn struct {
	Edge
	Graph Graph
}

// Equivalent returns the reversals that lead from g to a graph with the same
// conditional independencies and e reversed. It returns nil if there is no such
// graph, because a collider or a rule fixes e.
func (r Rules) Equivalent(g Graph, e Edge) (chain []Turn) {
	for goals := []Edge{e}; len(goals) > 0; {
		goal := goals[len(goals)-1]
		if first, blocked := g.obstacle(goal); blocked {
			if goals = append(goals, first); first == goal || len(goals)+len(chain) > longestChain {
				return nil
			}
			continue
		}
		if g = r.turn(g, goal); g == nil {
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
