package search

import "slices"

const (
	// suspectsTried is how many further parents are fitted for a variable at a time.
	suspectsTried = 3
	// level is the most that a graph may lose and still be on the same plateau.
	level = 5
)

// likelySteps lists the moves that remove an edge or add a variable's first suspect.
func (s Search) likelySteps(g Graph) (moves []move) {
	for _, e := range g.Edges() {
		moves = append(moves, func(g Graph) Graph { return s.remove(g, e) })
	}
	for child := range g {
		moves = append(moves, func(g Graph) Graph { return s.add(g, child, 0) })
	}
	return moves
}

// otherSteps lists the moves that add one of a variable's next suspects.
func (s Search) otherSteps(g Graph) (moves []move) {
	for child := range g {
		for rank := 1; rank < suspectsTried; rank++ {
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

func (s Search) remove(g Graph, e Edge) Graph {
	if !g.Has(e) || s.Required[e] || s.Support(g, e) > 0 {
		return nil
	}
	return g.Without(e)
}

// add gives child the suspect of the given rank among those that the rules admit.
func (s Search) add(g Graph, child, rank int) Graph {
	for _, suspect := range s.Suspects(g, child) {
		if e := (Edge{suspect, child}); s.Admits(g, e) {
			rank--
			if rank < 0 {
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
			if s.Required[cut] {
				return nil
			}
			g, disturbed = g.Without(cut), append(disturbed, v)
		}
	}
	g = s.turn(g, e)
	if g == nil {
		return nil
	}
	for _, v := range disturbed {
		g = s.reselect(g, v, e.Reversed())
	}
	return g
}

// promotions lists the moves that make a variable a root, and offer it to its former parents.
// They escape from a knot in which turning any one edge makes things worse.
func (s Search) promotions(g Graph) (moves []move) {
	for v, parents := range g {
		if len(parents) > 1 && g.knotted(parents) {
			moves = append(moves, func(g Graph) Graph { return s.promote(g, v) })
		}
	}
	return moves
}

// knotted reports whether most pairs of the variables are adjacent, as a
// variable's effects must become when they are mistaken for its causes.
func (g Graph) knotted(variables Set) bool {
	links := 0
	for _, v := range variables {
		for _, parent := range g[v] {
			if variables.Has(parent) {
				links++
			}
		}
	}
	return 4*links >= len(variables)*(len(variables)-1)
}

func (s Search) promote(g Graph, v int) Graph {
	parents := g[v]
	if slices.ContainsFunc(parents, func(p int) bool { return s.Required[Edge{p, v}] }) {
		return nil
	}
	g = g.replace(v, nil)
	for _, p := range parents {
		if e := (Edge{v, p}); s.Admits(g, e) {
			g = s.prune(g.With(e), p, Edge{})
		}
	}
	return s.reselect(g, v, Edge{})
}

// drifts lists the moves that cross to an equivalent graph that scores about as
// well, and then make the best turn nearby. Linear equations with Gaussian noise
// leave plateaus of such graphs, and the way up may start from any of them.
func (s Search) drifts(g Graph) (moves []move) {
	for _, e := range g.Edges() {
		moves = append(moves, func(g Graph) Graph { return s.drift(g, e) })
	}
	return moves
}

func (s Search) drift(g Graph, e Edge) (best Graph) {
	chain := s.Equivalent(g, e)
	if chain == nil || s.Gain(g, chain[len(chain)-1].Graph) < -level {
		return nil
	}
	across, most := chain[len(chain)-1].Graph, 0.0
	changed := g.Changed(across)
	for _, near := range across.Edges() {
		if near == e.Reversed() || !changed.Has(near.From) && !changed.Has(near.To) {
			continue
		}
		if next := s.Tuck(across, near); next != nil && s.Gain(g, next) > most {
			best, most = next, s.Gain(g, next)
		}
	}
	return best
}

// reselect adds parents to one variable, and then removes some, for as long as that helps.
func (s Search) reselect(g Graph, child int, keep Edge) Graph {
	for {
		next := s.add(g, child, 0)
		if next == nil || !(s.Gain(g, next) > 0) {
			return s.prune(g, child, keep)
		}
		g = next
	}
}

// prune removes the weakest of a variable's parents, for as long as that helps.
func (s Search) prune(g Graph, child int, keep Edge) Graph {
	for {
		weakest, least := keep, 0.0
		for _, parent := range g[child] {
			if e := (Edge{parent, child}); e != keep && !s.Required[e] {
				if support := s.Support(g, e); support < least {
					weakest, least = e, support
				}
			}
		}
		if weakest == keep {
			return g
		}
		g = g.Without(weakest)
	}
}
