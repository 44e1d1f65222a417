package discovery

import (
	"cmp"
	"context"
	"fmt"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/parallel"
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
	opts.Columns = []string{x, y}
	p, err := newProblem(data, opts)
	if err != nil {
		return nil, err
	}
	d, err := p.duel(ctx)
	if err != nil {
		return nil, err
	}
	first, _ := p.index(data, x)
	forward := search.Edge{From: first, To: 1 - first}
	r := &PairResult{
		Verdict: Undecided, Edge: d.verdict, LogLikelihoodRatio: d.verdict.LogLikelihoodRatio,
		Forward: d.direction(ctx, forward), Backward: d.direction(ctx, forward.Reversed()),
		Rows: len(p.complete(search.Set{0, 1})), Warnings: p.warnings,
	}
	if d.winner != forward {
		r.LogLikelihoodRatio = -r.LogLikelihoodRatio
	}
	if !d.related {
		r.Verdict, r.Edge.Decided = Independent, false
	} else if r.Edge.Decided {
		r.Verdict = Decided
	}
	return r, nil
}

// A duel is the contest between the two directions of a pair.
type duel struct {
	*assessor
	winner  search.Edge
	verdict Edge
	related bool
}

func (p *problem) duel(ctx context.Context) (*duel, error) {
	if rows := len(p.complete(search.Set{0, 1})); rows < MinRows/2 {
		return nil, fmt.Errorf("too few rows: only %d have both %q and %q", rows, p.variables[0].Name, p.variables[1].Name)
	}
	d := &duel{assessor: &assessor{fitter: newFitter(p.dataset, p.opts)}, winner: search.Edge{From: 0, To: 1}}
	empty := make(search.Graph, 2)
	g, rival := empty.With(d.winner), empty.With(d.winner.Reversed())
	changes := d.changes(g, rival)
	err := parallel.For(ctx, 4, func(k int) error {
		d.examine(ctx, changes[k%2][k/2])
		return nil
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	allowed := func(e search.Edge) bool { return p.known.Required[e] || p.known.Admits(p.known.start, e) }
	if ratio, _ := d.contrast(ctx, g, rival); !allowed(d.winner) || allowed(d.winner.Reversed()) && ratio < 0 {
		d.winner, g, rival = d.winner.Reversed(), rival, g
	}
	w := d.weigh(ctx, g, rival, d.winner)
	w.trusted = w.ratio - d.doubt(d.winner)
	w.unrivalled, w.required = !allowed(d.winner.Reversed()), p.known.Required[d.winner]
	w.support, _ = d.contrast(ctx, g, empty)
	dependent := w.support > 4 || w.support > 0 && indep.Test(d.side(0), d.side(1)).P < 0.01
	d.related = w.required || allowed(d.winner) && dependent
	d.verdict = w.verdict(p.variables[d.winner.From].Name, p.variables[d.winner.To].Name)
	return d, nil
}
