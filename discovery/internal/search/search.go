// Package search climbs to a well-scored acyclic graph over numbered variables.
// It knows nothing of data: a [Judge] compares graphs for it.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/causalflow/causalflow/internal/parallel"
)

// nearlyBest is the share of the best gain for which a greedy stage also moves.
const nearlyBest = 0.8

// A Judge compares graphs. Its answers depend on their arguments alone, it is
// safe for concurrent use, and it is asked the same thing many times.
type Judge interface {
	// Gain is how much better the second graph is than the first.
	Gain(from, to Graph) float64
	// Suspects lists the variables that might improve on child's parents, the
	// likeliest first.
	Suspects(g Graph, child int) []int
	// Support is how much worse g would be without an edge. It may be only an
	// estimate if it is large.
	Support(g Graph, e Edge) float64
}

// A Search looks for the graph that its judge likes best, within its rules.
type Search struct {
	Judge
	Rules
	// Progress, if set, is told the number of moves made so far.
	Progress func(moves int)
}

// A move proposes a neighbour of a graph, or nil.
type move func(Graph) Graph

// stages go from the cheapest moves to the dearest. A greedy stage makes only
// moves that gain about as much as its best, since early edges block later ones.
var stages = []struct {
	moves  func(Search, Graph) []move
	greedy bool
}{
	{Search.likelySteps, true},
	{Search.otherSteps, true},
	{Search.turns, false},
	{Search.promotions, false},
	{Search.drifts, false},
}

// Climb improves g until no move helps, going back to the first stage after each success.
func (s Search) Climb(ctx context.Context, g Graph) (Graph, error) {
	// With missing cells gains need not be transitive, so a climb could circle.
	seen := map[string]bool{g.key(): true}
	for stage := 0; stage < len(stages); {
		offers, err := s.improving(ctx, g, stages[stage].moves(s, g))
		if err != nil {
			return nil, err
		}
		start, before := g, len(seen)
		for _, o := range offers {
			if stages[stage].greedy && len(seen) > before && (o.gain < nearlyBest*offers[0].gain || o.disturbed(start, g)) {
				continue
			}
			if next := o.move(g); next != nil && s.Gain(g, next) > 0 && !seen[next.key()] {
				g, seen[next.key()] = next, true
			}
		}
		stage++
		if len(seen) > before {
			stage = 0
		}
		if s.Progress != nil {
			s.Progress(len(seen) - 1)
		}
	}
	return g, ctx.Err()
}

// An offer is a move with its outcome on the graph for which it was proposed.
type offer struct {
	move    move
	outcome Graph
	gain    float64
}

// disturbed reports whether going from start to g has changed what the offer would do.
func (o offer) disturbed(start, g Graph) bool {
	child := start.Changed(o.outcome)[0]
	if !slices.Equal(start[child], g[child]) {
		return true
	}
	next := o.move(g)
	return next == nil || !slices.Equal(next[child], o.outcome[child])
}

// improving returns the offers that improve g, the best first.
func (s Search) improving(ctx context.Context, g Graph, moves []move) ([]offer, error) {
	offers := make([]offer, len(moves))
	err := parallel.For(ctx, len(moves), func(i int) error {
		if next := moves[i](g); next != nil {
			offers[i] = offer{moves[i], next, s.Gain(g, next)}
		}
		return nil
	})
	offers = slices.DeleteFunc(offers, func(o offer) bool { return !(o.gain > 0) })
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.gain, a.gain) })
	return offers, err
}
