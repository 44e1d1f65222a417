package discovery

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/discovery/internal/search"
	"github.com/causalflow/causalflow/internal/indep"
)

// A judge compares graphs by their evidence, less a cost for each edge.
type judge struct {
	*fitter
	ctx      context.Context
	edgeCost float64
	sides    memo[int, *indep.Side]
	// A search meets too many equations to keep more than a summary of each.
	summaries memo[equationKey, summary]
}

type summary struct {
	evidence float64
	suspects []int
}

func newJudge(ctx context.Context, f *fitter) *judge {
	return &judge{fitter: f, ctx: ctx, edgeCost: tune("edge", 1) + tune("edged", 1)*math.Log(float64(len(f.variables)))}
}

// Gain implements [search.Judge].
func (j *judge) Gain(from, to search.Graph) (gain float64) {
	for _, change := range j.changes(from, to) {
		before, after := change[0], change[1]
		gain += j.summarise(after).evidence - j.summarise(before).evidence
		gain -= j.edgeCost * float64(len(after.parents)-len(before.parents))
	}
	return gain
}

// changes pairs the equations in which two graphs differ. All of them are on
// the rows that have every variable involved, so that their evidence compares.
func (d *dataset) changes(from, to search.Graph) (changes [][2]equation) {
	changed := from.Changed(to)
	var among search.Set
	for _, v := range changed {
		among = among.With(d.withGaps(from[v].With(to[v]...).With(v))...)
	}
	for _, v := range changed {
		changes = append(changes, [2]equation{{v, from[v], among}, {v, to[v], among}})
	}
	return changes
}

func (d *dataset) withGaps(variables search.Set) search.Set {
	return slices.DeleteFunc(slices.Clone(variables), func(j int) bool { return !d.variables[j].gaps })
}

// Suspects implements [search.Judge].
func (j *judge) Suspects(child int, parents search.Set) []int {
	return j.summarise(equation{child, parents, j.withGaps(parents.With(child))}).suspects
}

func (j *judge) summarise(e equation) summary {
	return j.summaries.get(e.key(), func() summary {
		fit := j.fit(j.ctx, e)
		count(len(e.parents))
		return summary{fit.evidence, j.screen(e, fit)}
	})
}

// screen lists the variables on which a fit's noise still seems to depend.
func (j *judge) screen(e equation, fit *fit) (suspects []int) {
	noise, strength := fit.noiseSide(j.rows), map[int]float64{}
	for v := range j.variables {
		if v == e.child || e.parents.Has(v) {
			continue
		}
		side := j.sides.get(v, func() *indep.Side { return j.side(v) })
		if test := indep.Test(noise, side); test.P < tune("screen", 0.02) {
			suspects, strength[v] = append(suspects, v), test.Z
		}
	}
	slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(strength[b], strength[a]) })
	return suspects
}
