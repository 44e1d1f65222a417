// Package search climbs to a well-scored acyclic graph over numbered variables.
// It knows nothing of data: a [Judge] compares graphs for it.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/causalflow/causalflow/internal/parallel"
)

// leastGain keeps rounding errors from counting as progress.
const leastGain = 1e-6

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

// Climb improves g until no move helps. Cheap moves add or remove one edge;
// when none is left, it tries turning each edge.
func (s Search) Climb(ctx context.Context, g Graph) (Graph, error) {
	// With missing cells gains need not be transitive, so a climb could circle.
	seen := map[string]bool{g.key(): true}
	for stage := 0; stage < len(stages); {
		moves, err := s.improving(ctx, g, stages[stage].moves(s, g))
		if err != nil {
			return nil, err
		}
		before := len(seen)
		for _, m := range moves {
			if next := m(g); next != nil && s.Gain(g, next) > leastGain && !seen[next.key()] {
				g, seen[next.key()] = next, true
				if stages[stage].bestOnly {
					break
				}
			}
		}
		if stage++; len(seen) > before {
			stage = 0
		}
		if s.Progress != nil {
			s.Progress(len(seen) - 1)
		}
	}
	return g, ctx.Err()
}

var stages = []struct {
	moves    func(Search, Graph) []move
	bestOnly bool
}{
	{Search.likelySteps, true},
	{Search.otherSteps, true},
	{Search.turns, false},
	{Search.promotions, false},
}

// improving returns the moves that improve g, the best first.
func (s Search) improving(ctx context.Context, g Graph, moves []move) ([]move, error) {
	type scored struct {
		move
		gain float64
	}
	all := make([]scored, len(moves))
	err := parallel.For(ctx, len(moves), func(i int) error {
		if next := moves[i](g); next != nil {
			all[i] = scored{moves[i], s.Gain(g, next)}
		}
		return nil
	})
	all = slices.DeleteFunc(all, func(m scored) bool { return !(m.gain > leastGain) })
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.gain, a.gain) })
	moves = moves[:len(all)]
	for i, m := range all {
		moves[i] = m.move
	}
	return moves, err
}
