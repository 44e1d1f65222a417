package linear

import (
	"context"
	"errors"
	"math"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/simd"
)

// errImpossible marks parameters that describe no distribution.
var errImpossible = errors.New("the model's covariance matrix is not positive definite")

// A misfit compares a pattern with a model's moments. With W the inverse
// covariance of the variables present (zero at the others) and d the rows'
// deviations from the model's mean, its terms are averages over the rows.
type misfit struct {
	rows          float64
	logLikelihood float64
	precision     matrix    // W
	pull          []float64 // W·d
	spread        matrix    // W·d·dᵀ·W
}

func (p *pattern) compare(model moments) (misfit, error) {
	w, deviation, count := model.cov.clone(), make([]float64, len(p.mean)), 0.0
	for v, present := range p.present {
		if present {
			deviation[v], count = p.mean[v]-model.mean[v], count+1
			continue
		}
		for other := range p.present {
			w.setPair(v, other, 0)
		}
		w.row(v)[v] = 1
	}
	logDet, ok := w.invertPositive()
	if !ok {
		return misfit{}, errImpossible
	}
	for v, present := range p.present {
		if !present {
			w.row(v)[v] = 0
		}
	}
	m := misfit{rows: p.rows, precision: w, pull: w.apply(deviation)}
	distance := simd.Dot(deviation, m.pull)
	if p.cov.Rows > 0 {
		m.spread, distance = w.around(p.cov), distance+simd.Dot(w.Data, p.cov.Data)
	} else {
		m.spread = newMatrix(w.Rows, w.Rows)
	}
	m.spread.addOuter(1, m.pull)
	m.logLikelihood = -count*normal.LogRoot2Pi - (logDet+distance)/2
	return m, nil
}

// sum lets add gather every pattern's misfit into one slice of the given size.
func (s *sample) sum(ctx context.Context, model moments, size int, add func(total []float64, m misfit)) ([]float64, error) {
	const mostParts, leastPatterns = 8, 32
	parts := make([][]float64, min(mostParts, 1+len(s.patterns)/leastPatterns))
	err := parallel.For(ctx, len(parts), func(k int) error {
		parts[k] = make([]float64, size)
		for i := k; i < len(s.patterns) && ctx.Err() == nil; i += len(parts) {
			m, err := s.patterns[i].compare(model)
			if err != nil {
				return err
			}
			add(parts[k], m)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		simd.Add(parts[0], parts[0], part)
	}
	return parts[0], nil
}

// A score is the log-likelihood with its derivatives by the model's moments:
// changes dμ and dΣ raise it by mean·dμ + ½·trace(cov·dΣ).
type score struct {
	logLikelihood float64
	moments
}

func (s *sample) score(ctx context.Context, model moments) (score, error) {
	p := len(model.mean)
	total, err := s.sum(ctx, model, 1+p+p*p, func(total []float64, m misfit) {
		total[0] += m.rows * m.logLikelihood
		simd.Axpy(total[1:1+p], m.rows, m.pull)
		simd.Axpy(total[1+p:], m.rows, m.spread.Data)
		simd.Axpy(total[1+p:], -m.rows, m.precision.Data)
	})
	if err != nil {
		return score{}, err
	}
	if math.IsNaN(total[0]) || math.IsInf(total[0], 0) {
		return score{}, errImpossible
	}
	return score{total[0], moments{total[1 : 1+p], over(total[1+p:], p, p)}}, nil
}
