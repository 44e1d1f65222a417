package scm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
)

const (
	maxRounds = 12
	// imputedRows is about how many filled rows a round aims for: enough to drown the sampling error.
	imputedRows = 16384
	maxFillings = 8
	imputeTile  = 256
)

func (f *fitter) hasGaps(j int) bool {
	return slices.ContainsFunc(f.family(j), func(member int) bool { return slices.ContainsFunc(f.values[member], math.IsNaN) })
}

// borrow fills a column's gaps with values from elsewhere in the donor.
func borrow(column, donor []float64) {
	donor = array.Observed(donor)
	rng := rand.New(rand.NewPCG(0, uint64(len(donor))))
	for i, x := range column {
		if math.IsNaN(x) {
			column[i] = donor[rng.IntN(len(donor))]
		}
	}
}

// gappyRows returns the rows in which something observed depends on a gap.
// Elsewhere a gap says nothing about any mechanism, and leaving it out is exact.
func (f *fitter) gappyRows() []int {
	var rows []int
	for i := range f.values.Rows() {
		for j := range f.model.nodes {
			if !math.IsNaN(f.values[j][i]) && f.shows(j, i) && f.model.nodes[j].lacksParent(f.values, i) {
				rows = append(rows, i)
				break
			}
		}
	}
	return rows
}

// imputationRounds is how often to impute and refit. Each round shrinks the
// bias of the start by about the share of the information that is missing.
func (f *fitter) imputationRounds() int {
	const tolerance = 0.005
	worst := 0.0
	for j := range f.model.nodes {
		if observed, complete := f.observedRows(j); len(observed) > 0 {
			worst = max(worst, 1-float64(len(complete))/float64(len(observed)))
		}
	}
	switch worst {
	case 0:
		return 0
	case 1:
		return maxRounds
	}
	return min(maxRounds, max(1, int(math.Log(tolerance)/math.Log(worst))))
}

// fitThroughGaps is Monte Carlo expectation-maximisation. It is unbiased when
// whether a value is missing depends only on what the row shows.
func (f *fitter) fitThroughGaps(ctx context.Context, rounds int) error {
	if rounds == 0 {
		return nil
	}
	rows := f.gappyRows()
	fillings := min(maxFillings, max(1, imputedRows/len(rows)))
	for round := range rounds {
		filled, err := f.impute(ctx, rows, fillings, uint64(round))
		if err != nil {
			return err
		}
		// The complete rows chose the structure; once the rest are in, it is chosen again.
		restructure := rounds > 2 && round == rounds/2
		casesOf := func(j int) (*cases, error) { return f.imputedCases(j, rows, filled), nil }
		if err := f.fitAll(ctx, casesOf, !restructure); err != nil {
			return err
		}
	}
	return nil
}

// impute returns several fillings of each row, one after another.
func (f *fitter) impute(ctx context.Context, rows []int, fillings int, round uint64) (Values, error) {
	filled := f.model.Unknown(len(rows) * fillings)
	return filled, parallel.Tiles(ctx, len(rows), imputeTile, func(from, to int) error {
		var set []int
		if f.set != nil {
			set = array.Pick(f.set, rows[from:to])
		}
		rng := rand.New(rand.NewPCG(f.Seed, round<<40|uint64(from)))
		w, err := f.model.AbductExperiments(ctx, f.values.Take(rows[from:to]), set, fillings, rng)
		if err != nil {
			return LocateError(err, f.data, func(row int) int { return rows[from+row] })
		}
		for j, column := range w.Values {
			copy(filled[j][from*fillings:], column)
		}
		return nil
	})
}

// imputedCases are variable j's complete rows and the fillings of its others,
// which share their row's weight. They are nil if it has no others.
func (f *fitter) imputedCases(j int, rows []int, filled Values) *cases {
	fillings := filled.Rows() / len(rows)
	lineage := f.model.graph.Descendants(f.model.nodes[j].Name)
	var units []int
	var weights []float64
	for at, row := range rows {
		whole := !math.IsNaN(f.values[j][row]) && !f.model.nodes[j].lacksParent(f.values, row)
		informative := slices.ContainsFunc(lineage, func(name string) bool { return !math.IsNaN(f.values[f.model.index[name]][row]) })
		if whole || !informative || !f.shows(j, row) {
			continue
		}
		for k := range fillings {
			units, weights = append(units, at*fillings+k), append(weights, f.weight(row)/float64(fillings))
		}
	}
	if units == nil {
		return nil
	}
	_, complete := f.observedRows(j)
	c := &cases{values: make(Values, len(f.values))}
	for _, member := range f.family(j) {
		c.values[member] = append(array.Pick(f.values[member], complete), array.Pick(filled[member], units)...)
	}
	for _, row := range complete {
		c.weights = append(c.weights, f.weight(row))
	}
	c.weights = append(c.weights, weights...)
	return c
}

func (f *fitter) weight(row int) float64 {
	if f.weights == nil {
		return 1
	}
	return f.weights[row]
}
