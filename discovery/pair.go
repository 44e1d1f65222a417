package discovery

import (
	"context"
	"errors"
	"slices"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/table"
)

// A Verdict is the answer about a pair.
type Verdict string

// The verdicts.
const (
	Decided     Verdict = "decided"
	Undecided   Verdict = "undecided"
	Independent Verdict = "independent"
)

// A PairResult is the outcome of testing x -> y against y -> x.
type PairResult struct {
	Verdict Verdict `json:"verdict"`
	// Edge is the better direction, whatever the verdict.
	Edge Edge `json:"edge"`
	// LogLikelihoodRatio is positive when it favours x -> y. Swapping the two negates it.
	LogLikelihoodRatio float64 `json:"log_likelihood_ratio"`
	// Forward is the fit of x -> y, and Backward that of y -> x.
	Forward  Direction `json:"forward"`
	Backward Direction `json:"backward"`
	// Rows is the number of rows that have both values and were used.
	Rows     int      `json:"rows"`
	Warnings []string `json:"warnings"`
}

// Pair tests whether column x causes column y or the other way round. It gives
// the same edge as [Graph] on those two columns, with both directions' fits.
func Pair(ctx context.Context, data *table.Table, x, y string, opts Options) (*PairResult, error) {
	return Groups(ctx, data, []string{x}, []string{y}, opts)
}

// Groups is [Pair] between two groups of columns, each taken as one variable.
// It ignores the options Columns, Exclude and Bootstrap.
func Groups(ctx context.Context, data *table.Table, x, y []string, opts Options) (*PairResult, error) {
	opts.Columns, opts.Exclude = slices.Concat(x, y), nil
	p, err := newProblem(data, opts)
	if err != nil {
		return nil, err
	}
	forward := claim{p.group(data, x), p.group(data, y)}
	if sizes := []int{len(forward.causes), len(forward.effects)}; slices.Contains(sizes, 0) || sizes[0]+sizes[1] > len(p.variables) {
		return nil, errors.New("each of the two groups needs a usable column, and no column can be in both")
	}
	if err := p.requireRows(); err != nil {
		return nil, err
	}
	d, err := p.duel(ctx, forward)
	if err != nil {
		return nil, err
	}
	r := &PairResult{
		Verdict: Undecided, Edge: d.verdict, LogLikelihoodRatio: d.verdict.LogLikelihoodRatio,
		Forward: d.direction(forward), Backward: d.direction(forward.reversed()),
		Rows: len(p.complete(array.Span(0, len(p.variables)))), Warnings: p.warnings,
	}
	if !slices.Equal(d.winner.causes, forward.causes) {
		r.LogLikelihoodRatio = -r.LogLikelihoodRatio
	}
	if !d.related {
		r.Verdict, r.Edge.Decided = Independent, false
	} else if r.Edge.Decided {
		r.Verdict = Decided
	}
	return r, ctx.Err()
}

// group returns the variables among columns that are known to exist.
func (d *dataset) group(data *table.Table, names []string) (group search.Set) {
	for _, name := range names {
		if v, _ := d.index(data, name); v >= 0 {
			group = group.With(v)
		}
	}
	return group
}
