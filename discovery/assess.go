package discovery

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/simd"
)

// An assessor weighs a graph against its rivals, row by row.
type assessor struct {
	*fitter
	fits memo[equationKey, *examined]
}

// An examined fit has been tested for whether its noise depends on its parents.
type examined struct {
	*fit
	byRow  []float64 // the log-density, which is zero in the rows left out
	misfit indep.Result
}

func (a *assessor) examine(ctx context.Context, e equation) *examined {
	return a.fits.get(e.key(), func() *examined {
		x := &examined{fit: a.fit(ctx, e), byRow: make([]float64, a.rows), misfit: indep.Result{P: 1}}
		for i, logDensity := range x.logDensity() {
			x.byRow[x.rows[i]] = logDensity
		}
		if len(e.parents) > 0 {
			x.misfit = indep.Test(x.noiseSide(a.rows), a.side(e.parents...))
		}
		return x
	})
}

// contrast returns the evidence for g against a rival, and its standard error.
func (a *assessor) contrast(ctx context.Context, g, rival search.Graph) (ratio, standardError float64) {
	byRow := make([]float64, a.rows)
	for _, change := range a.changes(g, rival) {
		ours, theirs := a.examine(ctx, change[0]), a.examine(ctx, change[1])
		ratio += ours.evidence - theirs.evidence
		simd.Add(byRow, byRow, ours.byRow)
		simd.Sub(byRow, byRow, theirs.byRow)
	}
	return ratio, stat.StdDev(byRow, nil) * math.Sqrt(float64(a.rows))
}

// equationOf returns a variable's equation in g, on all the rows that it can use.
func (d *dataset) equationOf(g search.Graph, v int) equation {
	return equation{v, g[v], d.withGaps(g[v].With(v))}
}

// doubt is how many nats of the evidence about an edge its ends' ties could
// account for. An experiment on either end gives evidence that ties cannot.
func (d *dataset) doubt(e search.Edge) float64 {
	from, to := d.variables[e.From], d.variables[e.To]
	if from.set != nil || to.set != nil {
		return 0
	}
	return from.doubt + to.doubt
}

// weigh gathers the evidence about an edge of g. Its rival may be nil.
func (a *assessor) weigh(ctx context.Context, g, rival search.Graph, e search.Edge) weighing {
	ours := a.examine(ctx, a.equationOf(g, e.To))
	w := weighing{family: ours.family, misfit: ours.misfit, rows: len(ours.rows), unrivalled: rival == nil}
	if rival != nil {
		w.ratio, w.standardError = a.contrast(ctx, g, rival)
		w.rivalMisfit = a.examine(ctx, a.equationOf(rival, e.From)).misfit
	}
	return w
}
