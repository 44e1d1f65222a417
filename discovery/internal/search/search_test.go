package search

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func graphOf(size int, edges ...Edge) Graph {
	g := make(Graph, size)
	for _, e := range edges {
		g = g.With(e)
	}
	return g
}

func randomGraph(rng *rand.Rand, size int) Graph {
	g, order := make(Graph, size), rng.Perm(size)
	for k, to := range order {
		for _, from := range order[:k] {
			if rng.IntN(5) < 2 {
				g = g.With(Edge{from, to})
			}
		}
	}
	return g
}

// An oracle likes a true edge, tolerates a reversed one and dislikes the rest.
type oracle struct{ truth Graph }

func (o oracle) Support(_ Graph, e Edge) float64 {
	switch {
	case o.truth.Has(e):
		return 3
	case o.truth.Has(e.Reversed()):
		return 1
	}
	return -1
}

func (o oracle) Gain(from, to Graph) (gain float64) {
	for _, e := range to.Edges() {
		gain += o.Support(to, e)
	}
	for _, e := range from.Edges() {
		gain -= o.Support(from, e)
	}
	return gain
}

func (o oracle) Suspects(g Graph, child int) (suspects []int) {
	for v := range g {
		if !g[child].Has(v) && o.Support(g, Edge{v, child}) > 0 {
			suspects = append(suspects, v)
		}
	}
	return suspects
}

func TestClimbReachesTheTruthFromAnyStart(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		truth := randomGraph(rng, 7)
		got, err := Search{Judge: oracle{truth}}.Climb(t.Context(), randomGraph(rng, 7))
		if err != nil || got.Changed(truth) != nil {
			t.Fatalf("got %v, want %v (error %v)", got, truth, err)
		}
	}
}

func TestRulesHoldAgainstTheJudge(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	rules := Rules{
		Required: map[Edge]bool{{2, 3}: true}, Forbidden: map[Edge]bool{{4, 5}: true},
		Tiers: map[int]int{0: 1, 1: 2},
	}
	for range 200 {
		g, err := Search{Judge: oracle{randomGraph(rng, 7)}, Rules: rules}.Climb(t.Context(), graphOf(7, Edge{2, 3}))
		cyclic := slices.ContainsFunc(g.Edges(), func(e Edge) bool { return g.ancestors(e.From)[e.To] })
		if err != nil || cyclic || !g.Has(Edge{2, 3}) || g.Has(Edge{4, 5}) || g.ancestors(0)[1] {
			t.Fatalf("got %v (error %v)", g, err)
		}
	}
}

// colliders lists each v with the parents a < b that are not adjacent.
func colliders(g Graph) (all [][3]int) {
	for v, parents := range g {
		for k, b := range parents {
			for _, a := range parents[:k] {
				if !g[a].Has(b) && !g[b].Has(a) {
					all = append(all, [3]int{v, a, b})
				}
			}
		}
	}
	return all
}

// reversible finds by brute force the edges that some graph with the same
// adjacencies and colliders reverses.
func reversible(g Graph) map[Edge]bool {
	found, edges := map[Edge]bool{}, g.Edges()
	for choice := range 1 << len(edges) {
		other, acyclic := make(Graph, len(g)), true
		for k, e := range edges {
			if choice>>k&1 == 1 {
				e = e.Reversed()
			}
			other, acyclic = other.With(e), acyclic && Rules{}.Admits(other, e)
		}
		if acyclic && slices.Equal(colliders(other), colliders(g)) {
			for _, e := range edges {
				found[e] = found[e] || !other.Has(e)
			}
		}
	}
	return found
}

func TestEquivalentMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	for range 150 {
		g := randomGraph(rng, 6)
		for e, want := range reversible(g) {
			chain := Rules{}.Equivalent(g, e)
			if (chain != nil) != want {
				t.Fatalf("in %v, edge %v: got the chain %v", g, e, chain)
			}
			if want {
				if last := chain[len(chain)-1].Graph; !last.Has(e.Reversed()) || !slices.Equal(colliders(last), colliders(g)) {
					t.Fatalf("in %v, reversing %v gave %v", g, e, last)
				}
			}
		}
	}
}
