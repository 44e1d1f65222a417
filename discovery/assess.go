package discovery

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/simd"
)

// ratio returns the evidence for g against a rival.
func (f *fitter) ratio(g, rival search.Graph) (ratio float64) {
	for _, change := range f.changes(g, rival) {
		ratio += f.fit(change[0]).evidence - f.fit(change[1]).evidence
	}
	return rounded(ratio)
}

// standardError returns that of the ratio, as in Vuong's test.
func (f *fitter) standardError(g, rival search.Graph) float64 {
	byRow := make([]float64, f.rows)
	for _, change := range f.changes(g, rival) {
		simd.Add(byRow, byRow, f.logDensity(change[0]))
		simd.Sub(byRow, byRow, f.logDensity(change[1]))
	}
	return stat.StdDev(byRow, nil) * math.Sqrt(float64(f.rows))
}

// misfit tests whether the noise of v depends on its parents in g.
func (f *fitter) misfit(g search.Graph, v int) indep.Result {
	e := f.equationOf(g, v)
	return f.misfits.get(e.key(), func() indep.Result { return indep.Test(indep.Numbers(f.noise(e)...), f.side(g[v]...)) })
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

// weigh gathers the evidence about an edge of the graph that a search has found.
func (j *judge) weigh(s search.Search, g search.Graph, e search.Edge) weighing {
	w := weighing{
		support: j.Support(g, e), family: j.fit(j.equationOf(g, e.To)).family,
		misfit: j.misfit(g, e.To), rows: j.rows, required: s.Required[e],
	}
	w.presence, w.discrete = presenceInGraph(w.support), math.IsInf(j.doubt(e), 1)
	rival, trusted := j.rival(s, g, e)
	w.unrivalled = rival == nil
	if !w.unrivalled {
		w.ratio, w.trusted, w.standardError = j.Gain(rival, g), trusted, j.standardError(g, rival)
		w.rivalMisfit = j.misfit(rival, e.From)
	}
	return w
}

// rival returns the better of two graphs with e reversed, if the rules allow
// either: g mended around the reversal, and the nearest with the same
// independencies. It also returns how much of g's lead ties cannot account for.
func (j *judge) rival(s search.Search, g search.Graph, e search.Edge) (rival search.Graph, trusted float64) {
	trusted = math.Inf(1)
	rival = s.Tuck(g, e)
	if rival != nil {
		trusted = j.trustedLead(g, rival, e)
	}
	chain := s.Equivalent(g, e)
	if chain == nil {
		return rival, trusted
	}
	last, sum := g, 0.0
	for _, turn := range chain {
		last, sum = turn.Graph, sum+j.trustedLead(last, turn.Graph, turn.Edge)
	}
	if rival == nil || j.Gain(g, last) > j.Gain(g, rival) {
		rival = last
	}
	return rival, min(trusted, sum)
}

// trustedLead is g's lead over a rival that reverses e, less what ties could
// account for. Ties cannot fake an independence, so each further edge that the
// rival needs still counts: its cost, and a few nats for its equation.
func (j *judge) trustedLead(g, rival search.Graph, e search.Edge) float64 {
	lead, further := j.Gain(rival, g), max(len(rival.Edges())-len(g.Edges()), 0)
	return max(lead-j.doubt(e), min(lead, (j.edgeCost()+3)*float64(further)))
}
