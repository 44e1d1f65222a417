package causal

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	// checkRows find any fault that is large enough to matter.
	checkRows       = 20_000
	fewestCheckRows = 20
	checkFolds      = 5
	// testedNoises is how many of a category's noises, one a level, the tests see.
	testedNoises = 4
)

// An exam holds each variable's values and its noise in held-out rows. If the
// model is right, the noises are independent and standard normal.
type exam struct {
	CheckOptions
	model  *scm.Model
	values scm.Values // with the gaps filled
	set    []int      // by an experiment; may be nil
	// These are by variable. The noise is nil where it is exact or latent.
	noise                [][][]float64
	noiseSide, valueSide []*indep.Side
}

func examine(ctx context.Context, model *scm.Model, data *table.Table, opts CheckOptions) (*exam, error) {
	if data.Rows() < fewestCheckRows {
		return nil, fmt.Errorf("too few rows to check a model: %d, where it takes at least %d", data.Rows(), fewestCheckRows)
	}
	rng := rand.New(rand.NewPCG(opts.Seed, 0))
	data = data.Take(rng.Perm(data.Rows())[:min(data.Rows(), checkRows)])
	facts, err := model.Read(data)
	if err != nil {
		return nil, err
	}
	world, err := model.Abduct(ctx, facts, 1, rng)
	if err != nil {
		return nil, scm.LocateError(err, data, func(row int) int { return row })
	}
	n := len(facts)
	e := &exam{
		CheckOptions: opts, model: model, values: world.Values,
		noise: make([][][]float64, n), noiseSide: make([]*indep.Side, n), valueSide: make([]*indep.Side, n),
	}
	if e.set, err = model.Experiments(data, opts.Intervened); err != nil {
		return nil, err
	}
	for j, node := range model.Nodes() {
		if !node.Latent && node.Mechanism.Noises() > 0 {
			e.noise[j] = world.Noise(j)
		}
	}
	return e, parallel.For(ctx, n, func(j int) error {
		e.valueSide[j] = indep.NewSide(indep.Column{Values: e.values[j], Unordered: model.Node(j).Type == mechanism.Unordered})
		if e.noise[j] == nil {
			return nil
		}
		if err := e.holdOut(ctx, j); err != nil {
			return err
		}
		e.setNoise(j, e.noise[j])
		return nil
	})
}

// setNoise blanks, with fresh noise, the rows in which an experiment overrode the mechanism.
func (e *exam) setNoise(j int, noise [][]float64) {
	rng := rand.New(rand.NewPCG(^e.Seed, uint64(j)))
	e.noise[j] = noise[:min(len(noise), testedNoises)]
	for i, set := range e.set {
		for k := 0; set == j && k < len(e.noise[j]); k++ {
			e.noise[j][k][i] = rng.NormFloat64()
		}
	}
	e.noiseSide[j] = indep.Numbers(e.noise[j]...)
}

// holdOut abduces each fold's noise under a refit to the other folds. It leaves
// alone a known equation, and one that a plain refit would get wrong.
func (e *exam) holdOut(ctx context.Context, j int) error {
	node := e.model.Node(j)
	if _, known := node.Mechanism.(mechanism.Func); known || e.Fresh || e.confounded(node.Name) {
		return nil
	}
	rows, rng := e.values.Rows(), rand.New(rand.NewPCG(e.Seed, uint64(j+1)))
	for fold := range checkFolds {
		from, to := fold*rows/checkFolds, (fold+1)*rows/checkFolds
		refit, err := e.fit(ctx, j, node.Parents, slices.Concat(array.Span(0, from), array.Span(to, rows)), node.Mechanism)
		if err != nil {
			return err
		}
		for k, noise := range e.abduct(refit, j, node.Parents, e.values.Slice(from, to), rng) {
			copy(e.noise[j][k][from:], noise)
		}
	}
	return nil
}

func (e *exam) confounded(name string) bool {
	return len(e.model.Graph().Latent()) > 0 ||
		slices.ContainsFunc(e.model.Graph().Blocks(), func(block []string) bool { return slices.Contains(block, name) })
}

// fit learns variable j from the given parents, in those of the rows that show its mechanism.
func (e *exam) fit(ctx context.Context, j int, parents []string, rows []int, like mechanism.Mechanism) (mechanism.Mechanism, error) {
	values := e.values.Take(slices.DeleteFunc(rows, func(i int) bool { return e.set != nil && e.set[i] == j }))
	columns := make([]mechanism.Column, len(parents))
	for k, name := range parents {
		parent := e.index(name)
		columns[k] = mechanism.Column{Variable: e.model.Node(parent).Variable, Data: values[parent]}
	}
	child := mechanism.Column{Variable: e.model.Node(j).Variable, Data: values[j]}
	return mechanism.Fit(ctx, child, columns, mechanism.Options{Like: like, Seed: e.Seed})
}

func (e *exam) given(m mechanism.Mechanism, parents []string, values scm.Values) mechanism.Conditional {
	columns := make([][]float64, len(parents))
	for k, name := range parents {
		columns[k] = values[e.index(name)]
	}
	return m.Given(columns, values.Rows())
}

func (e *exam) abduct(m mechanism.Mechanism, j int, parents []string, values scm.Values, rng *rand.Rand) [][]float64 {
	noise := make([][]float64, m.Noises())
	for k := range noise {
		noise[k] = normal.Draw(values.Rows(), rng)
	}
	e.given(m, parents, values).Abduct(noise, values[j])
	return noise
}

// index is for names that come from the model's own graph.
func (e *exam) index(name string) int {
	j, _ := e.model.Index(name)
	return j
}
