package scm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// hiddenLinear draws a linear model with hidden causes. It returns the graph,
// rows, and effects[j][k], the total effect of variable k on j.
func hiddenLinear(rng *rand.Rand, variables, rows int) (*dag.Graph, *table.Table, [][]float64) {
	names, values, effects := make([]string, variables), make([][]float64, variables), make([][]float64, variables)
	var edges []dag.Edge
	for j := range names {
		names[j], values[j], effects[j] = fmt.Sprint("v", j), normal.Draw(rows, rng), make([]float64, variables)
		effects[j][j] = 1
		for k := range j {
			if rng.Float64() < 0.22 {
				hidden := normal.Draw(rows, rng)
				floats.Add(values[j], hidden)
				floats.Add(values[k], hidden)
				edges = append(edges, dag.Edge{From: names[k], To: names[j], Kind: dag.Bidirected})
			}
		}
	}
	columns := make([]*table.Column, variables)
	for j := range names {
		for k := range j {
			if rng.Float64() < 0.45 {
				slope := math.Copysign(0.6+0.4*rng.Float64(), rng.NormFloat64())
				floats.AddScaled(values[j], slope, values[k])
				floats.AddScaled(effects[j], slope, effects[k])
				edges = append(edges, dag.Edge{From: names[k], To: names[j]})
			}
		}
		columns[j] = table.NumberColumn(names[j], values[j])
	}
	return must(dag.New(names, edges)), must(table.New(columns...)), effects
}

func TestWhateverIsAnsweredUnderHiddenCausesIsRight(t *testing.T) {
	const graphs, variables = 12, 6
	answered, confounded := 0, 0
	for seed := range uint64(graphs) {
		rng := rand.New(rand.NewPCG(seed, 0))
		graph, data, effects := hiddenLinear(rng, variables, 5000)
		model, err := scm.Fit(t.Context(), data, graph, scm.Options{Family: mechanism.Linear, BlockFlow: scm.NoBlockFlow})
		if err != nil {
			t.Fatalf("%s: %v", graph, err)
		}
		world := model.Sample(1, rng)
		for k, lever := range graph.Nodes() {
			id, err := model.Identify(scm.Question{Shifted: []string{lever}})
			if err != nil || id.Linear { // A weak instrument may be far off, and says so.
				continue
			}
			after := must(world.Predict(scm.Action{Variable: must(model.Index(lever)), Scale: []float64{1}, Shift: []float64{1}}))
			for j, outcome := range graph.Nodes() {
				at := must(model.Index(outcome))
				near(t, fmt.Sprintf("in %s, the effect of %s on %s", graph, lever, outcome), after[at][0]-world.Values[at][0], effects[j][k], 0.2)
			}
			answered++
			if slices.ContainsFunc(id.Routes, func(r scm.Route) bool { return r.Route != dag.NoConfounding && r.Route != dag.BackDoor }) {
				confounded++
			}
		}
	}
	if 2*answered < graphs*variables || confounded == 0 {
		t.Errorf("only %d questions were answered, %d of them past a hidden cause", answered, confounded)
	}
}
