package search

// Rules are what is known before the search. The zero value allows any acyclic graph.
type Rules struct {
	Forbidden, Required map[Edge]bool
	// Tiers has a positive number for some variables. None of them may affect
	// one with a lower number, even through others.
	Tiers map[int]int
}

// Admits reports whether the edge can join g without making a cycle or breaking a rule.
func (r Rules) Admits(g Graph, e Edge) bool {
	if r.Forbidden[e] {
		return false
	}
	above := g.ancestors(e.From)
	if above[e.To] || len(r.Tiers) == 0 {
		return !above[e.To]
	}
	latest, below := 0, g.descendants(e.To)
	for v, tier := range r.Tiers {
		if above[v] {
			latest = max(latest, tier)
		}
	}
	for v, tier := range r.Tiers {
		if below[v] && tier < latest {
			return false
		}
	}
	return true
}

// turn returns g with the edge reversed, or nil if that is not allowed.
func (r Rules) turn(g Graph, e Edge) Graph {
	g = g.Without(e)
	if r.Required[e] || !r.Admits(g, e.Reversed()) {
		return nil
	}
	return g.With(e.Reversed())
}
