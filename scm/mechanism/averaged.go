package mechanism

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/posterior"
	"github.com/causalflow/causalflow/internal/smooth"
)

const (
	// Simulated rows outnumber the informative real ones, so that they add little error.
	simulatedPerRow, fewestSimulated, mostSimulated = 10, 20_000, 200_000
	mostRedraws                                     = 8
)

// An averaged equation is that of a confounded variable with discrete values.
// It is an ordinary one, fitted to rows simulated as an experiment would give them.
type averaged struct {
	Mechanism
	// redraws multiplies the variance of that fit, to that of the real rows.
	redraws int
}

// fitAveraged fits the child to its parents and the controls, and then to rows
// that get their controls at random.
func (c *confounding) fitAveraged(ctx context.Context) (Mechanism, error) {
	joint, controls, err := c.fitJointly(ctx)
	if err != nil {
		return nil, err
	}
	share, err := c.informativeShare(ctx)
	if err != nil {
		return nil, err
	}
	weights := c.Weights
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(c.child.Data))
	}
	m := &averaged{redraws: min(int(1/share), mostRedraws)}
	informative := max(share*floats.Sum(weights), 3)
	rows := min(max(int(simulatedPerRow*informative), fewestSimulated), mostSimulated)
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	drawn := rowsOf(resampled(weights, rows, rng), c.child, c.parents)
	controls = rowsOf(resampled(weights, rows, rng), c.child, controls).parents
	noise := make([][]float64, joint.Noises())
	for k := range noise {
		noise[k] = posterior.Stratified(1, rows, rng)
	}
	joint.Given(dataOf(slices.Concat(drawn.parents, controls)), rows).Generate(drawn.child.Data, noise)

	// All the simulated rows choose the form, and then count only as much as the real ones tell.
	opts := Options{Family: c.Family, Seed: c.Seed}
	if opts.Like, err = fitByType(ctx, drawn.child, drawn.parents, opts); err != nil {
		return nil, err
	}
	opts.Weights = slices.Repeat([]float64{informative * float64(m.redraws) / float64(rows)}, rows)
	m.Mechanism, err = fitByType(ctx, drawn.child, drawn.parents, opts)
	return m, err
}

// resampled returns rows in random order, each as often as its weight deserves.
func resampled(weights []float64, count int, rng *rand.Rand) []int {
	rows, totals := make([]int, count), floats.CumSum(make([]float64, len(weights)), weights)
	for k, place := range rng.Perm(count) {
		rows[k], _ = slices.BinarySearch(totals, totals[len(totals)-1]*(float64(place)+0.5)/float64(count))
	}
	return rows
}

// fitJointly returns the child's equation in its parents and then some controls,
// and the values that those controls can take under an intervention.
func (c *confounding) fitJointly(ctx context.Context) (joint Mechanism, controls []Column, err error) {
	controls = slices.Clone(c.controls)
	experimental := slices.DeleteFunc(slices.Clone(c.sources), func(s Source) bool { return !s.experimental() })
	for _, s := range experimental {
		controls = append(controls, s.shown(smooth.Unshrunk|plain))
	}
	joint, err = fitByType(ctx, c.child, slices.Concat(c.parents, controls), c.Options)
	if err == nil && len(experimental) > 0 && joint.Noises() == 1 {
		// Outside the experiment less noise is left, so the same causes act more sharply.
		lift := c.lift(joint, len(controls))
		for _, s := range experimental {
			sharper := s.shown(smooth.Unshrunk | plain)
			floats.Mul(sharper.Data, lift)
			controls = append(controls, sharper)
		}
		joint, err = fitByType(ctx, c.child, slices.Concat(c.parents, controls), c.Options)
	}
	// At zero controls the equation is the experiment's, whose noise is whole already.
	for k, control := range controls {
		if slices.ContainsFunc(experimental, func(s Source) bool { return s.Name == control.Name }) {
			controls[k].Data = make([]float64, len(control.Data))
		}
	}
	return joint, controls, err
}

// lift returns, on the scale of the noise, how far each row's parents raise the child.
func (c *confounding) lift(joint Mechanism, controls int) []float64 {
	const farthest = 6
	sorted := slices.Sorted(slices.Values(c.child.Data))
	rows, middle := len(sorted), sorted[len(sorted)/2]
	given := joint.Given(append(dataOf(c.parents), slices.Repeat([][]float64{make([]float64, rows)}, controls)...), rows)
	cuts, high := NoiseRange(given, slices.Repeat([]float64{middle}, rows))
	if middle == sorted[0] {
		cuts = high
	}
	for i, cut := range cuts {
		cuts[i] = -min(max(cut, -farthest), farthest)
	}
	return cuts
}

// NoiseRange returns the least and the greatest noise that produce each value
// under an equation with one noise. They are equal where the value fixes it.
func NoiseRange(c Conditional, x []float64) (low, high []float64) {
	low, high = slices.Repeat([]float64{-farthestNoise}, len(x)), slices.Repeat([]float64{farthestNoise}, len(x))
	c.Abduct([][]float64{low}, x)
	c.Abduct([][]float64{high}, x)
	return low, high
}

// informativeShare is the least share of any parent's own variation that the controls leave.
func (c *confounding) informativeShare(ctx context.Context) (float64, error) {
	share, opts := 1.0, smooth.Options{Weights: c.Weights}
	for j, parent := range c.parents {
		if parent.Type == Unordered {
			parent.Data = atCommonest(parent)
		}
		own, err := residuals(ctx, parent.Data, except(c.parents, j), opts)
		if err != nil {
			return 0, err
		}
		left, err := residuals(ctx, parent.Data, append(except(c.parents, j), c.controls...), opts)
		if err != nil {
			return 0, err
		}
		share = min(share, floats.Dot(left, left)/floats.Dot(own, own))
	}
	if c.instrumented() {
		// Where a cause and the noise pull together, more values lie at the ends, which tell least.
		share /= 2
	}
	return max(share, 1e-6), nil
}

// atCommonest is 1 where a category has its commonest level, and 0 elsewhere.
func atCommonest(c Column) []float64 {
	counts, marks := make([]float64, len(c.Values)), make([]float64, len(c.Data))
	for _, level := range c.Data {
		counts[int(level)]++
	}
	commonest := float64(floats.MaxIdx(counts))
	for i, level := range c.Data {
		marks[i] = array.Indicator(level == commonest)
	}
	return marks
}

func (m *averaged) Redraw(rng *rand.Rand) Mechanism {
	drawn := *m
	for range m.redraws {
		drawn.Mechanism = drawn.Mechanism.Redraw(rng)
	}
	return &drawn
}

type savedAveraged struct {
	Redraws  int   `json:"redraws"`
	Equation saved `json:"equation"`
}

func (m *averaged) save() saved {
	return saved{Averaged: &savedAveraged{m.redraws, m.Mechanism.(saver).save()}} // A fit made it.
}

func (s *savedAveraged) load(child Variable, parents []Variable) (Mechanism, error) {
	if s.Redraws < 1 || s.Redraws > mostRedraws || s.Equation.Averaged != nil {
		return nil, errors.New("its redraws are out of range")
	}
	m, err := s.Equation.load(child, parents)
	return &averaged{m, s.Redraws}, err
}
