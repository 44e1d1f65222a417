package scm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/dag"
)

const (
	// DefaultBlockFlow is the kind of flow that joins a block's noises.
	DefaultBlockFlow = "nsf-coupling"
	// NoBlockFlow joins them by their correlation alone.
	NoBlockFlow = "gaussian"
	// MaxBlockNoises limits a block: each variable counts once, and a category once a level.
	MaxBlockNoises = 128

	// With fewer rows a flow learns nothing that the correlation has not, and more add little.
	fewestFlowRows, mostJointRows = 200, 20_000
	// A discrete member leaves its noise open, and this many candidates stand for it in each row.
	candidates = 32
	// candidateCells bounds the rows times the noises that are held with their candidates.
	candidateCells = 1 << 23
)

// checkBlockFlow refuses a kind that could not join noises.
func checkBlockFlow(kind string) error {
	if kind == "" || kind == NoBlockFlow {
		return nil
	}
	flow, err := catalog.New(catalog.Spec{Kind: kind, Dim: 2})
	if err == nil && flow.Padding > 0 {
		return fmt.Errorf("a flow of kind %q is no bijection, so it cannot join a block; use %s", kind, DefaultBlockFlow)
	}
	return err
}

// fitBlocks learns the joint distribution of each block's noises, once its members have their mechanisms.
func (f *fitter) fitBlocks(ctx context.Context) error {
	for k, members := range f.model.graph.Blocks() {
		b, err := f.placeBlock(members)
		if err == nil {
			err = f.fitJoint(ctx, b, rand.New(rand.NewPCG(f.Seed, ^uint64(k))))
		}
		if err != nil {
			return fmt.Errorf("cannot join %s: %w", suggest.List(members), err)
		}
		f.model.blocks = append(f.model.blocks, b)
		f.step()
	}
	return nil
}

// placeBlock starts a block with independent noises.
func (f *fitter) placeBlock(members []string) (*block, error) {
	b, dims := Block{Members: members}, 0
	for _, name := range members {
		dims += f.model.nodes[f.model.index[name]].Mechanism.Noises()
	}
	if dims > MaxBlockNoises {
		return nil, fmt.Errorf("they have %d noises, counting one for each level of a category, and the limit is %d; merge levels or remove some <->", dims, MaxBlockNoises)
	}
	b.Correlation = make([]float64, dims*dims)
	for a := range dims {
		b.Correlation[a*dims+a] = 1
	}
	for _, e := range f.model.graph.Edges() {
		if e.Kind == dag.Bidirected && slices.Contains(members, e.From) {
			b.Links = append(b.Links, [2]string{e.From, e.To})
		}
	}
	for vector, columns := range f.Vectors {
		if slices.Contains(columns, members[0]) {
			b.Vector = vector
		}
	}
	return f.model.place(b)
}

func (f *fitter) fitJoint(ctx context.Context, b *block, rng *rand.Rand) error {
	rows := f.completeRows(b.members, b.members)
	if needed := 8 + b.dims; len(rows) < needed {
		return fmt.Errorf("%d rows show them all, with their parents and outside any experiment, and it takes %d", len(rows), needed)
	}
	draws := 1
	if slices.ContainsFunc(b.members, func(j int) bool { return slices.ContainsFunc(f.values[j], f.model.nodes[j].isAtom) }) {
		draws = candidates
	}
	if most := min(mostJointRows, candidateCells/(draws*b.dims)); len(rows) > most {
		rows = array.Pick(rows, rng.Perm(len(rows))[:most])
	}
	weights := make([]float64, len(rows))
	for i, row := range rows {
		weights[i] = f.weight(row)
	}
	w := f.model.Assume(f.takeFamilies(b.members, array.Pick(rows, RepeatEach(len(rows), draws))), rng)
	w.draws = draws
	for _, j := range b.members {
		w.Noise(j)
	}
	noises, err := b.fitCorrelation(ctx, b.noises(w.noise), weights, rng)
	kind := cmp.Or(f.BlockFlow, DefaultBlockFlow)
	if err != nil || kind == NoBlockFlow || f.BlockFlow == "" && len(rows) < fewestFlowRows {
		return err
	}
	if b.Flow, err = catalog.New(catalog.Spec{Kind: kind, Dim: b.dims, Context: len(b.given), Seed: f.Seed}); err != nil {
		return err
	}
	_, err = b.Flow.Fit(ctx, b.whitened(noises), b.context(f.takeFamilies(b.members, rows)), flows.Options{Weights: weights, Seed: f.Seed})
	return err
}

// fitCorrelation takes the same number of candidate noises for each row, drawn
// as if the members were independent. It weighs them by expectation-maximisation,
// and returns one for each row, drawn by those weights.
func (b *block) fitCorrelation(ctx context.Context, noises [][]float64, weights []float64, rng *rand.Rand) ([][]float64, error) {
	const mostRounds, settled = 60, 5e-4
	draws := len(noises[0]) / len(weights)
	shares := make([]float64, len(noises[0]))
	for range mostRounds {
		clear(shares)
		if err := cmp.Or(ctx.Err(), b.addLogRatio(shares, noises, nil)); err != nil {
			return nil, err
		}
		for row, weight := range weights {
			softmax(shares[row*draws:][:draws], weight)
		}
		before := b.Correlation
		b.Correlation = correlation(noises, shares)
		if err := b.factorise(); err != nil {
			return nil, err
		}
		if floats.Distance(before, b.Correlation, math.Inf(1)) < settled {
			break
		}
	}
	chosen := make([]int, len(weights))
	for row, weight := range weights {
		chosen[row] = row * draws
		for left := rng.Float64()*weight - shares[chosen[row]]; left > 0 && chosen[row] < (row+1)*draws-1; left -= shares[chosen[row]] {
			chosen[row]++
		}
	}
	return Values(noises).Take(chosen), nil
}

// softmax turns logarithms into shares of a total, in place.
func softmax(logs []float64, total float64) {
	sum := floats.LogSumExp(logs)
	for k, value := range logs {
		logs[k] = total * math.Exp(value-sum)
	}
}

// correlation is that of columns with zero means, kept a little short of singular.
func correlation(columns [][]float64, weights []float64) []float64 {
	const kept = 1 - 1e-6
	dims, weighted := len(columns), make([]float64, len(weights))
	matrix, sizes := make([]float64, dims*dims), make([]float64, dims)
	for a, column := range columns {
		floats.MulTo(weighted, column, weights)
		sizes[a], matrix[a*dims+a] = math.Sqrt(floats.Dot(weighted, column)), 1
		for k := range a {
			r := kept * floats.Dot(weighted, columns[k]) / (sizes[a] * sizes[k])
			matrix[a*dims+k], matrix[k*dims+a] = r, r
		}
	}
	return matrix
}
