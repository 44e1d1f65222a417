package discovery

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/parallel"
)

// A claim is that one group of variables causes another. In a pair each has one member.
type claim struct{ causes, effects search.Set }

func (c claim) reversed() claim { return claim{c.effects, c.causes} }

func (c claim) edges() (edges []search.Edge) {
	for _, from := range c.causes {
		for _, to := range c.effects {
			edges = append(edges, search.Edge{From: from, To: to})
		}
	}
	return edges
}

// apart returns the graph with no edge between the groups. Within one, each
// member depends on all before it, which can express any joint distribution.
func (c claim) apart() search.Graph {
	g := make(search.Graph, len(c.causes)+len(c.effects))
	for _, group := range []search.Set{c.causes, c.effects} {
		for k, v := range group {
			g[v] = group[:k]
		}
	}
	return g
}

func (c claim) graph() search.Graph {
	g := c.apart()
	for _, e := range c.edges() {
		g = g.With(e)
	}
	return g
}

// A duel is the contest between the two directions of a claim.
type duel struct {
	*fitter
	winner  claim
	verdict Edge
	related bool
}

func (p *problem) duel(ctx context.Context, c claim) (*duel, error) {
	if c.effects.Has(0) {
		c = c.reversed() // so that an exact tie falls the same way however the question is put
	}
	f := p.fitter(ctx)
	changes := f.changes(c.graph(), c.reversed().graph())
	err := parallel.For(ctx, 2*len(changes), func(k int) error {
		f.fit(changes[k/2][k%2])
		return nil
	})
	if !p.known.allows(c) || p.known.allows(c.reversed()) && f.loses(c) {
		c = c.reversed()
	}
	w := f.weighClaim(c)
	w.unrivalled = !p.known.allows(c.reversed())
	w.required = slices.ContainsFunc(c.edges(), func(e search.Edge) bool { return p.known.Required[e] })
	return &duel{
		fitter: f, winner: c, verdict: w.verdict(p.label(c.causes), p.label(c.effects)),
		related: w.required || p.known.allows(c) && f.dependent(c, w.support),
	}, cmp.Or(err, ctx.Err())
}

// dependent reports whether the two groups are related at all. Modest support
// needs a test to agree, since an equation's warp may only be fitting an awkward
// marginal better than a density alone can.
func (f *fitter) dependent(c claim, support float64) bool {
	p := indep.Test(f.side(c.causes...), f.side(c.effects...)).P
	return support > 0 && p < 0.01 || support > 4 && p < 0.1 || support > 20+0.05*float64(f.rows)
}

// loses reports whether the reverse claim is the better. If their evidence
// ties, the one whose noise looks the more independent wins.
func (f *fitter) loses(c claim) bool {
	ratio := f.ratio(c.graph(), c.reversed().graph())
	return ratio < 0 || ratio == 0 && f.worstMisfit(c).Z > f.worstMisfit(c.reversed()).Z
}

func (k *knowledge) allows(c claim) bool {
	return !slices.ContainsFunc(c.edges(), func(e search.Edge) bool { return !k.Required[e] && !k.Admits(k.start, e) })
}

func (f *fitter) weighClaim(c claim) weighing {
	g, rival := c.graph(), c.reversed().graph()
	w := weighing{
		ratio: f.ratio(g, rival), standardError: f.standardError(g, rival), support: f.ratio(g, c.apart()),
		misfit: f.worstMisfit(c), rivalMisfit: f.worstMisfit(c.reversed()),
		family: f.fit(f.equationOf(g, c.effects[0])).family, rows: f.rows,
	}
	w.trusted, w.presence = w.ratio, logistic(w.support)
	for _, e := range c.edges() {
		w.trusted = min(w.trusted, w.ratio-f.doubt(e))
	}
	w.discrete = math.IsInf(w.trusted, -1)
	return w
}

// worstMisfit returns the smallest of the effects' p-values, corrected for their number.
func (f *fitter) worstMisfit(c claim) indep.Result {
	var tests []indep.Result
	for _, v := range c.effects {
		tests = append(tests, f.misfit(c.graph(), v))
	}
	worst := slices.MaxFunc(tests, func(a, b indep.Result) int { return cmp.Compare(a.Z, b.Z) })
	worst.P = min(worst.P*float64(len(tests)), 1)
	return worst
}

func (d *dataset) label(group search.Set) string {
	names := array.Pick(d.names(), group)
	slices.Sort(names)
	return strings.Join(names, ", ")
}
