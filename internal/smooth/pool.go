package smooth

import (
	"context"
	"math"

	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/simd"
)

const (
	// fewestTilted is the least number of rows from which a rare level can learn a tilt.
	fewestTilted = 3
	// leastBackground is the least number of rows that stand for the rest of a pool.
	leastBackground = 400
)

// fitPool divides a class among the levels from first up to end, and returns the
// evidence. A level is compared with a sample of the others, so that the work
// grows with the rows and not with their product with the levels.
func fitPool(ctx context.Context, all sample, first, end int, start func(k int, s sample) *logisticFit) ([]pooled, float64, error) {
	members, rows := make([][]int, end-first), make([]float64, end-first)
	var everyone []int
	for i, level := range all.y {
		if k := int(level) - first; k >= 0 && all.weights[i] > 0 {
			members[k], rows[k], everyone = append(members[k], i), rows[k]+all.weights[i], append(everyone, i)
		}
	}
	prior, evidence := concentration(rows)
	background := sampleOf(everyone, min(max(leastBackground, 8*len(everyone)/len(rows)), revisalRows/10))
	pool, gains, total := make([]pooled, len(rows)), make([]float64, len(rows)), simd.Sum(rows)
	err := parallel.For(ctx, len(pool), func(k int) (err error) {
		pool[k].Rows = rows[k] + prior
		if len(all.inputs) == 0 || min(rows[k], total-rows[k]) < fewestTilted {
			return nil
		}
		s := all.against(sampleOf(members[k], revisalRows/10), background, rows[k], total)
		if f := start(k, s); f != nil {
			pool[k].Tilt, gains[k], err = f.tilt(ctx)
		}
		return err
	})
	return pool, evidence + simd.Sum(gains), err
}

// concentration returns the rows that a Dirichlet prior should add to each level, and its evidence.
func concentration(rows []float64) (best, evidence float64) {
	evidence = math.Inf(-1)
	levels, total := float64(len(rows)), simd.Sum(rows)
	// The limit leaves doubt about the shares even where they look equal.
	for prior := 0.25; prior <= max(2*total/levels, 1); prior *= math.Sqrt2 {
		value := logGamma(prior*levels) - logGamma(prior*levels+total) - levels*logGamma(prior)
		for _, n := range rows {
			value += logGamma(prior + n)
		}
		if value > evidence {
			best, evidence = prior, value
		}
	}
	return best, evidence
}

// sampleOf returns at most size of the rows, evenly spread but in no regular pattern.
func sampleOf(rows []int, size int) []int {
	if len(rows) <= size {
		return rows
	}
	picked := make([]int, size)
	for k := range picked {
		from, to := k*len(rows)/size, (k+1)*len(rows)/size
		_, jitter := math.Modf(float64(k) * math.Phi)
		picked[k] = rows[from+int(jitter*float64(to-from))]
	}
	return picked
}

// against returns a level's rows as ones and the background's others as zeros,
// weighted to stand for the level's rows and for the rest of the total.
func (s sample) against(own, background []int, rows, total float64) sample {
	picked := append([]int(nil), own...)
	for _, i := range background {
		if s.y[i] != s.y[own[0]] {
			picked = append(picked, i)
		}
	}
	part := s.take(picked)
	ones, zeros := part.weights[:len(own)], part.weights[len(own):]
	simd.ScaleShift(ones, ones, rows/simd.Sum(ones), 0)
	simd.ScaleShift(zeros, zeros, (total-rows)/simd.Sum(zeros), 0)
	clear(part.y)
	simd.Fill(part.y[:len(own)], 1)
	return newSample(part.y, part.inputs, part.weights)
}

// tilt fits the regression, and returns it with the evidence that its terms add,
// or nil if it has none.
func (f *logisticFit) tilt(ctx context.Context) (*Predictor, float64, error) {
	if f.location.frozen {
		_, err := converge(ctx, f.sweep, 0.5)
		return f.location.Predictor(), 0, err
	}
	before := f.sweep()
	evidence := before
	for range 4 {
		if changed, _ := f.revise(); !changed {
			break
		}
		var err error
		if evidence, err = converge(ctx, f.sweep, 0.5); err != nil {
			return nil, 0, err
		}
	}
	if len(f.location.blocks) == 1 {
		return nil, 0, nil
	}
	return f.location.Predictor(), evidence - before, nil
}
