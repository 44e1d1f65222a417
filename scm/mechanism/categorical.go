package mechanism

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/internal/smooth"
)

// A categorical equation chooses a level by Gumbel-max, here in the form of a
// race: each level's noise sets an exponential time, which is divided by the
// level's probability, and the earliest wins. Noise k belongs to the k-th most
// common level, so the levels' names and order change nothing.
type categorical struct {
	Model *smooth.Softmax `json:"softmax"`
	pedigree
}

func fitCategorical(ctx context.Context, child Column, parents []Column, opts Options) (*categorical, error) {
	var (
		model    *smooth.Softmax
		evidence float64
		err      error
	)
	if like, ok := opts.Like.(*categorical); ok && like.Noises() == len(child.Values) {
		model, evidence, err = like.Model.Refit(ctx, child.Data, dataOf(parents), opts.Weights)
	} else {
		model, evidence, err = smooth.FitSoftmax(ctx, child.Data, len(child.Values), inputsOf(parents), discreteOptions(opts))
	}
	return &categorical{model, newPedigree(opts.Family, parents, evidence)}, err
}

func (m *categorical) save() saved { return saved{Category: m} }

func (m *categorical) validate(child Variable, parents []Variable) error {
	if m.Model == nil || child.Type != Unordered {
		return errors.New("only an unordered variable takes a softmax, and it needs one")
	}
	return m.Model.Validate(len(child.Values), levelCounts(parents))
}

func (m *categorical) Noises() int    { return len(m.Model.Order) }
func (m *categorical) String() string { return m.describe(m.Model) }

func (m *categorical) Redraw(rng *rand.Rand) Mechanism {
	return &categorical{m.Model.Redraw(rng), m.pedigree}
}

func (m *categorical) Given(parents [][]float64, rows int) Conditional {
	return categoricalRows{m.Model, parents, rows}
}

// categoricalRows work on a few rows at a time, for the probabilities of a
// long batch would take memory in proportion to its rows times its levels.
type categoricalRows struct {
	model   *smooth.Softmax
	parents [][]float64
	rows    int
}

// each visits ranges of rows with their probabilities, by level's rank and row.
func (c categoricalRows) each(visit func(from, to int, p simd.Matrix[float64])) {
	const size = 256
	parents := make([][]float64, len(c.parents))
	for from := 0; from < c.rows; from += size {
		to := min(from+size, c.rows)
		for j, parent := range c.parents {
			parents[j] = parent[from:to]
		}
		visit(from, to, c.model.Probabilities(parents, to-from))
	}
}

// ranks returns the place in the model's order of each value, or -1 if it is no level.
func (c categoricalRows) ranks(x []float64) []int {
	places, ranks := make([]int, len(c.model.Order)), make([]int, len(x))
	for rank, level := range c.model.Order {
		places[level] = rank
	}
	for i, level := range x {
		ranks[i] = -1
		if level >= 0 && level < float64(len(places)) && level == math.Floor(level) {
			ranks[i] = places[int(level)]
		}
	}
	return ranks
}

// toTimes turns standard normal noises into exponential times, which fall as they rise.
func toTimes(times, z []float64) {
	simd.ScaleShift(times, z, -1, 0)
	odds.FromNormal(times, nil, times)
	simd.Softplus(times, times)
}

// fromTimes inverts toTimes, and overwrites the times and the scratch.
func fromTimes(z, times, scratch []float64) {
	odds.Complement(z, times, scratch)
	simd.Log(z, z)
	simd.Combine(z, -1, z, -1, times)
	odds.ToNormal(z, z)
}

func (c categoricalRows) Generate(x []float64, noise [][]float64) {
	c.each(func(from, to int, p simd.Matrix[float64]) {
		times, earliest := make([]float64, to-from), slices.Repeat([]float64{math.Inf(1)}, to-from)
		winners, won, candidate := make([]float64, to-from), make([]float64, to-from), make([]float64, to-from)
		for k, level := range c.model.Order {
			toTimes(times, noise[k][from:to])
			simd.Div(times, times, p.Row(k))
			simd.Less(won, times, earliest)
			simd.Fill(candidate, float64(level))
			simd.Select(earliest, won, times, earliest)
			simd.Select(winners, won, candidate, winners)
		}
		copy(x[from:to], winners)
	})
}

// Abduct draws from the exact posterior, top down. The winning time is
// exponential whoever wins, and the losers, having no memory, start afresh from it.
func (c categoricalRows) Abduct(noise [][]float64, x []float64) {
	const (
		lead  = 1 - 1e-9 // so that rounding cannot lose the race
		least = 1e-100
	)
	ranks := c.ranks(x)
	c.each(func(from, to int, p simd.Matrix[float64]) {
		finish, times, scratch := make([]float64, to-from), make([]float64, to-from), make([]float64, to-from)
		for i := range finish {
			finish[i] = noise[max(ranks[from+i], 0)][from+i]
		}
		toTimes(finish, finish)
		simd.Clamp(finish, finish, least, 1/least)
		for k := range c.model.Order {
			toTimes(times, noise[k][from:to])
			simd.MulAdd(times, p.Row(k), finish, times)
			for i, rank := range ranks[from:to] {
				if rank == k {
					times[i] = p.Row(k)[i] * finish[i] * lead
				}
			}
			fromTimes(noise[k][from:to], times, scratch)
		}
	})
}

func (c categoricalRows) LogDensity(out, x []float64) {
	ranks := c.ranks(x)
	clear(out)
	c.each(func(from, to int, p simd.Matrix[float64]) {
		for i, rank := range ranks[from:to] {
			if rank >= 0 {
				out[from+i] = p.Row(rank)[i]
			}
		}
	})
	simd.Log(out, out)
}

func (c categoricalRows) Mean(out []float64) {
	clear(out)
	c.each(func(from, to int, p simd.Matrix[float64]) {
		for k, level := range c.model.Order {
			simd.Axpy(out[from:to], float64(level), p.Row(k))
		}
	})
}
