package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// leverages sets out, after a step, to each row's share of the freedom.
func (r *Regression) leverages(out []float64) {
	s := r.system
	if len(out) > chunkRows {
		simd.Fill(out, r.Freedom()/float64(len(out)))
		return
	}
	var shared matrix
	if s.absorbed != nil {
		shared = s.levelSpread()
	}
	lower := newMatrix(s.width(), s.width())
	simd.Transpose(lower, s.root)
	r.eachTile(s, nil, func(t tile) {
		sums := out[t.from:][:t.x.Cols]
		clear(sums)
		simd.MatMul(t.scratch, lower, t.x)
		for i, level := range t.levels {
			sums[i] = 1 / s.levelPrecision(int(level))
			for k, value := range shared.Row(int(level)) {
				t.scratch.Row(k)[i] += value
			}
		}
		for k := range t.scratch.Rows {
			simd.MulAdd(sums, t.scratch.Row(k), t.scratch.Row(k), sums)
		}
		simd.Mul(sums, sums, t.curvature)
	})
}

// Predictor returns, after a step, the fit as it stands.
func (r *Regression) Predictor() *Predictor { return r.predictorIn(r) }

// predictorIn takes the posterior from the regression whose steps move r.
func (r *Regression) predictorIn(host *Regression) *Predictor {
	p, used := new(Predictor), make([][]int, len(r.inputs))
	freeze := func(blocks []*block) (terms []term) {
		for _, b := range blocks {
			terms = append(terms, term{b.Factors, b.Inner, host.posterior(b)})
			for _, f := range b.Factors {
				used[f.Input] = append(used[f.Input], f.Shapes...)
			}
		}
		return terms
	}
	p.Terms, p.Doubts = freeze(slices.Concat(r.blocks, r.wide)), freeze(r.doubts)
	for j, in := range r.inputs {
		p.Axes = append(p.Axes, in.keeping(used[j]))
	}
	return p
}

// posterior returns a copy of the block's weights, with their spread.
func (r *Regression) posterior(b *block) weights {
	s, w := r.system, b.clone().weights
	root, first, count := s.root, b.at, min(s.width(), directions)
	if len(r.wide) > 0 {
		count = directions
	}
	if b == s.absorbed {
		root, first = s.levelSpread(), 0
	}
	w.Spread = make([][]float32, b.width())
	for k := range w.Spread {
		w.Spread[k] = make([]float32, count)
		own := s.width() + k
		switch {
		case b == s.absorbed:
			sketch(w.Spread[k], []float64{1 / math.Sqrt(s.levelPrecision(k))}, own)
		case b.perLevel():
			sketch(w.Spread[k], []float64{math.Sqrt((1 - b.freedom[k]) / b.Precisions[k])}, own+1+b.Factors[0].Input)
			continue
		}
		sketch(w.Spread[k], root.Row(first+k), 0)
		simd.ScaleShift(w.Spread[k], w.Spread[k], float32(math.Sqrt(1+b.excess)), 0)
	}
	return w
}
