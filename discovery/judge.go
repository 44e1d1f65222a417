package discovery

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/discovery/internal/search"
)

// indispensable is the support, in nats, above which a parent is kept untested.
const indispensable = 25

// rounded makes equivalent graphs tie exactly, so that errors of arithmetic,
// which depend on units, cannot choose between them.
func rounded(nats float64) float64 {
	if math.Abs(nats) < 1e-4 {
		return 0 // and never minus zero
	}
	return math.Round(nats*1e4) / 1e4
}

// A judge compares graphs by their evidence, less a cost for each edge.
type judge struct{ *screen }

// edgeCost is minus the prior log-odds of an edge. It rises with the number of
// variables, so that chance adds no more edges to a large graph than to a small one,
// and with the rows, as does what a stand-in for a missed shape can earn.
func (j *judge) edgeCost() float64 {
	return math.Log(float64(len(j.variables))) + math.Sqrt(float64(j.rows))/5
}

// Gain implements [search.Judge].
func (j *judge) Gain(from, to search.Graph) (gain float64) {
	for _, change := range j.changes(from, to) {
		before, after := change[0], change[1]
		gain += j.fit(after).evidence - j.fit(before).evidence
		gain -= j.edgeCost() * float64(len(after.parents)-len(before.parents))
	}
	return rounded(gain)
}

// Support implements [search.Judge].
func (j *judge) Support(g search.Graph, e search.Edge) float64 {
	if worths := j.fit(j.equationOf(g, e.To)).worths; worths != nil {
		if worth := worths[slices.Index(g[e.To], e.From)]; worth > j.edgeCost()+indispensable {
			return worth - j.edgeCost()
		}
	}
	return j.Gain(g.Without(e), g)
}
