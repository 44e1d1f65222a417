package causal

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A dosage gives the outcome along a numeric treatment. The regression supplies
// the curve's shape. Its level, slope and bend are then estimated again from
// the errors, free of shrinkage and given the treatment that each row was
// expected to get, so that they stay right if either regression is.
type dosage struct {
	*chain
	residuals, heldOut []float64
	usual              []float64 // each row's expected treatment
	features           []feature
}

func byDose(ctx context.Context, s *study) (*Findings, error) {
	d := &dosage{usual: make([]float64, len(s.rows)), features: featuresOf(s.covariates)}
	var assignment mechanism.Conditional
	err := together(ctx, func() (err error) {
		d.chain, d.heldOut, err = fitChain(ctx, s, shapeRedraws)
		return err
	}, func() error {
		r, _, err := s.regressMean(ctx, "assignment", s.treatment, s.covariates)
		if err == nil {
			assignment = r.Given(valuesOf(s.covariates), len(s.rows))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	assignment.Mean(d.usual)
	d.residuals = residualsOf(s.outcome.Data, expected(d.fitted[0], valuesOf(s.outcomeParents()), len(s.rows)))
	found, err := s.findings(ctx, d, assignment)
	if err != nil {
		return nil, err
	}
	found.Method = "debiased regression"
	if s.Sensitivity {
		found.Sensitivity = s.sensitivity(assignment, d.fitted[0], found.Estimate)
	}
	return found, nil
}

func (d *dosage) rowMeans(t float64) []float64 {
	return expected(d.fitted[0], d.treated(t), len(d.rows))
}

// weigh returns, for each value, weights on the given rows under which they look
// like the cohort with its treatment set there.
func (d *dosage) weigh(at []float64, rows []int, shares []float64) [][]float64 {
	const exact = 1e-6
	centre := stat.Mean(d.treatment.Data, nil)
	treatment := array.Pick(d.treatment.Data, rows)
	features := []feature{{treatment, exact}, {squaresAround(centre, treatment), 1}, {array.Pick(d.usual, rows), exact}}
	for _, f := range d.features {
		features = append(features, feature{array.Pick(f.values, rows), f.slack})
	}
	start := normalised(array.Of(len(rows), func(k int) float64 { return d.weights[rows[k]] * array.Indicator(!math.IsNaN(d.outcome.Data[rows[k]])) }))
	balancer, means := newBalancer(start, features), weightedMeans(features, shares)
	weights := make([][]float64, len(at))
	for k, t := range at {
		means[0], means[1] = t, (t-centre)*(t-centre)
		weights[k] = balancer.reach(means)
	}
	return weights
}

func (d *dosage) means(ctx context.Context, at []float64, p cohort) ([]statistic, error) {
	means := make([]statistic, len(at))
	recorded := slices.DeleteFunc(slices.Clone(p.rows), func(i int) bool { return math.IsNaN(d.outcome.Data[i]) })
	if len(recorded) < fewestStudyRows || stat.Variance(array.Pick(d.treatment.Data, recorded), nil) == 0 {
		return slices.Repeat([]statistic{{value: math.NaN()}}, len(at)), nil
	}
	for k, some := range d.weigh(at, p.rows, array.Pick(p.shares, p.rows)) {
		weights := make([]float64, len(d.rows))
		for place, row := range p.rows {
			weights[row] = some[place]
		}
		means[k] = corrected(d.rowMeans(at[k]), p.shares, weights, d.residuals, d.heldOut)
	}
	// Another fit would move the answer only by the part of its shape that the weights cannot balance.
	averaged := array.Where(len(p.shares), func(i int) bool { return p.shares[i] > 0 })
	rows := slices.Compact(slices.Sorted(slices.Values(slices.Concat(thinned(recorded, redrawnRows), thinned(averaged, redrawnRows)))))
	shares := normalised(array.Pick(p.shares, rows))
	weights, parents := d.weigh(at, rows, shares), valuesOf(pickColumns(d.outcomeParents(), rows))
	return means, d.vary(ctx, means, func(links []mechanism.Mechanism) []float64 {
		fitted := expected(links[0], parents, len(rows))
		return array.Of(len(at), func(k int) float64 {
			set := append([][]float64{constant(at[k], len(rows))}, parents[1:]...)
			return floats.Dot(expected(links[0], set, len(rows)), shares) - floats.Dot(fitted, weights[k])
		})
	})
}
