package causal

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// mostMissingEdges is where naming edges stops helping: the graph needs rethinking.
const mostMissingEdges = 10

func (e *exam) testIndependencies(ctx context.Context) ([]IndependenceTest, error) {
	var tests []IndependenceTest
	blocks := e.model.Graph().Blocks()
	for claim := range e.model.Graph().Independencies() {
		joined := slices.ContainsFunc(blocks, func(b []string) bool { return slices.Contains(b, claim.A) && slices.Contains(b, claim.B) })
		if !joined && e.noise[e.index(claim.A)] != nil && e.noise[e.index(claim.B)] != nil {
			tests = append(tests, IndependenceTest{A: claim.A, B: claim.B, Given: claim.Given})
		}
	}
	return tests, parallel.For(ctx, len(tests), func(k int) error {
		result, failed := e.testPair(tests[k], len(tests))
		tests[k].P, tests[k].Strength, tests[k].Failed = result.P, result.Strength, failed
		return nil
	})
}

func (e *exam) testPair(t IndependenceTest, among int) (result indep.Result, failed bool) {
	result = indep.Test(e.noiseSide[e.index(t.A)], e.noiseSide[e.index(t.B)])
	return result, result.P < falseAlarms/float64(among) && result.Strength > leastStrength
}

// findMissingEdges mends the worst failure with one edge and tests the others
// again, since a single missing edge makes many independencies fail.
func (e *exam) findMissingEdges(ctx context.Context, tests []IndependenceTest) ([]MissingEdge, error) {
	var missing []MissingEdge
	open := slices.DeleteFunc(slices.Clone(tests), func(t IndependenceTest) bool { return !t.Failed })
	graph := e.model.Graph()
	for len(missing) < mostMissingEdges {
		at, worst := -1, indep.Result{}
		for k, t := range open {
			if result, failed := e.testPair(t, len(tests)); failed && result.Z > worst.Z {
				at, worst = k, result
			}
		}
		if at < 0 {
			break
		}
		candidates := slices.Concat(e.candidates(graph, open[at].A, open[at].B), e.candidates(graph, open[at].B, open[at].A))
		open = slices.Delete(open, at, at+1)
		if candidates == nil {
			continue
		}
		edge, err := e.mend(ctx, graph, candidates)
		if err != nil {
			return nil, err
		}
		if graph, err = graph.With(edge); err != nil {
			return nil, err
		}
		missing = append(missing, MissingEdge{edge.From, edge.To, worst.P})
	}
	return missing, nil
}

// candidates are the edges that could carry from's noise into to: from itself,
// and from whichever of its descendants to's noise depends on most.
func (e *exam) candidates(graph *dag.Graph, from, to string) []dag.Edge {
	barred := slices.Concat(graph.Descendants(to), graph.Parents(to), graph.Latent())
	var edges []dag.Edge
	best, most := "", math.Inf(-1)
	for _, name := range graph.Descendants(from) {
		switch {
		case slices.Contains(barred, name):
		case name == from:
			edges = append(edges, dag.Edge{From: from, To: to})
		default:
			if z := indep.Test(e.noiseSide[e.index(to)], e.valueSide[e.index(name)]).Z; z > most {
				best, most = name, z
			}
		}
	}
	if best != "" {
		edges = append(edges, dag.Edge{From: best, To: to})
	}
	return edges
}

// mend picks the edge that adds most likelihood, and updates its head's noise.
func (e *exam) mend(ctx context.Context, graph *dag.Graph, candidates []dag.Edge) (dag.Edge, error) {
	gains, fits := make([]float64, len(candidates)), make([]mechanism.Mechanism, len(candidates))
	err := parallel.For(ctx, len(candidates), func(k int) error {
		j, parents := e.index(candidates[k].To), graph.Parents(candidates[k].To)
		_, without, err := e.likelihood(ctx, j, parents)
		if err != nil {
			return err
		}
		fits[k], gains[k], err = e.likelihood(ctx, j, append(parents, candidates[k].From))
		gains[k] -= without
		return err
	})
	if err != nil {
		return dag.Edge{}, err
	}
	best := floats.MaxIdx(gains)
	edge := candidates[best]
	j := e.index(edge.To)
	e.setNoise(j, e.abduct(fits[best], j, append(graph.Parents(edge.To), edge.From), e.values, rand.New(rand.NewPCG(e.Seed, uint64(j+1)))))
	return edge, nil
}

func (e *exam) likelihood(ctx context.Context, j int, parents []string) (mechanism.Mechanism, float64, error) {
	m, err := e.fit(ctx, j, parents, array.Span(0, e.values.Rows()), nil)
	if err != nil {
		return nil, 0, err
	}
	densities := make([]float64, e.values.Rows())
	e.given(m, parents, e.values).LogDensity(densities, e.values[j])
	for i, set := range e.set {
		if set == j {
			densities[i] = 0
		}
	}
	return m, floats.Sum(densities), nil
}
