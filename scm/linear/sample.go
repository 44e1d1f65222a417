package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
)

// moments are the means and covariances of some variables.
type moments struct {
	mean []float64
	cov  matrix
}

// A pattern sums up the rows that have the same variables. Its moments are zero
// at the others, and a single row has no covariance matrix.
type pattern struct {
	rows    float64
	present []bool
	moments
}

// A sample is all that the likelihood needs of the data.
type sample struct {
	rows     float64
	patterns []pattern
	centre   []float64 // taken from every row

	separate  moments   // of each column alone
	counts    []float64 // of each column's values
	saturated moments   // the likeliest of all
}

func newSample(ctx context.Context, o *observations, centred bool) (*sample, error) {
	p := len(o.columns)
	s := &sample{rows: float64(len(o.rows)), centre: make([]float64, p), separate: moments{make([]float64, p), newMatrix(p, p)}}
	for v, column := range o.columns {
		values := o.known(v, o.rows)
		if len(values) == 0 || floats.Min(values) == floats.Max(values) {
			return nil, fmt.Errorf("%q has fewer than two different values; leave it out of the model", column.Name)
		}
		mean, variance := stat.PopMeanVariance(values, nil)
		if !(variance > 1e-100 && variance < 1e100) {
			return nil, fmt.Errorf("the values of %q are too large or too small to square; change its units", column.Name)
		}
		if centred {
			s.centre[v] = mean
		}
		s.separate.mean[v], s.separate.cov.row(v)[v] = mean-s.centre[v], variance
		s.counts = append(s.counts, float64(len(values)))
	}
	for _, rows := range o.groupByGaps() {
		s.patterns = append(s.patterns, o.summarise(rows, s.centre))
	}
	if err := s.checkCoverage(o); err != nil {
		return nil, err
	}
	return s, s.saturate(ctx)
}

func (o *observations) groupByGaps() [][]int {
	if o.missing == 0 {
		return [][]int{o.rows}
	}
	var groups [][]int
	position, key := map[string]int{}, make([]byte, len(o.columns))
	for _, i := range o.rows {
		for v, c := range o.columns {
			key[v] = 0
			if math.IsNaN(c.Data[i]) {
				key[v] = 1
			}
		}
		at, seen := position[string(key)]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			position[string(key)] = at
		}
		groups[at] = append(groups[at], i)
	}
	return groups
}

func (o *observations) summarise(rows []int, centre []float64) pattern {
	p, n := len(o.columns), float64(len(rows))
	summary := pattern{rows: n, present: make([]bool, p), moments: moments{mean: make([]float64, p)}}
	deviations := newMatrix(p, len(rows))
	for v, column := range o.columns {
		summary.present[v] = !math.IsNaN(column.Data[rows[0]])
		if !summary.present[v] {
			continue
		}
		values := deviations.row(v)
		for k, i := range rows {
			values[k] = column.Data[i] - centre[v]
		}
		summary.mean[v] = simd.Sum(values) / n
		floats.AddConst(-summary.mean[v], values)
	}
	if len(rows) > 1 {
		summary.cov = newMatrix(p, p)
		simd.AddMatMulNT(summary.cov.Matrix, deviations.Matrix, deviations.Matrix)
		floats.Scale(1/n, summary.cov.Data)
	}
	return summary
}

func (s *sample) checkCoverage(o *observations) error {
	for a := range o.columns {
		for b := range a {
			if !slices.ContainsFunc(s.patterns, func(p pattern) bool { return p.present[a] && p.present[b] }) {
				return fmt.Errorf("no row has both %q and %q, so their covariance is unknown; leave one out of the model",
					o.columns[b].Name, o.columns[a].Name)
			}
		}
	}
	return nil
}

var errSingularSample = errors.New("the rows do not determine the covariances of the model's variables: " +
	"too few have them together, or one is a linear function of others")

// saturate finds the likeliest moments, by expectation-maximisation if there are gaps.
func (s *sample) saturate(ctx context.Context) error {
	const maxSteps, leastGain = 5000, 1e-9
	if len(s.patterns) == 1 {
		s.saturated = s.patterns[0].moments
		if !s.saturated.cov.isPositive() {
			return errSingularSample
		}
		return nil
	}
	s.saturated = moments{slices.Clone(s.separate.mean), s.separate.cov.clone()}
	previous := math.Inf(-1)
	for range maxSteps {
		at, err := s.score(ctx, s.saturated)
		if errors.Is(err, errImpossible) {
			break
		}
		if err != nil || at.logLikelihood-previous < leastGain {
			return err
		}
		previous = at.logLikelihood
		// The expected complete-data moments are one natural-gradient step away.
		mean, cov := s.saturated.mean, s.saturated.cov
		shift := cov.apply(at.mean)
		floats.Scale(1/s.rows, shift)
		floats.Add(mean, shift)
		floats.AddScaled(cov.Data, 1/s.rows, cov.around(at.cov).Data)
		cov.addOuter(-1, shift)
		floats.Scale(0.5, floats.AddTo(cov.Data, cov.Data, cov.transpose().Data))
	}
	return errSingularSample
}

// completed returns the sample as if every row were whole, with the saturated moments.
func (s *sample) completed() *sample {
	whole := *s
	whole.patterns = []pattern{{s.rows, slices.Repeat([]bool{true}, len(s.centre)), s.saturated}}
	return &whole
}

// only returns the sample as if it had just the given variables.
func (s *sample) only(variables []int) *sample {
	part := &sample{saturated: moments{array.Pick(s.saturated.mean, variables), s.saturated.cov.among(variables)}}
	for _, p := range s.patterns {
		kept := pattern{rows: p.rows, moments: moments{mean: array.Pick(p.mean, variables)}}
		for _, v := range variables {
			kept.present = append(kept.present, p.present[v])
		}
		if p.cov.Rows > 0 {
			kept.cov = p.cov.among(variables)
		}
		part.patterns = append(part.patterns, kept)
	}
	return part
}
