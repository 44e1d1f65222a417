package smooth

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A system is the normal equations of a quadratic approximation to the
// log-likelihood. A category with many levels has a diagonal block, so it is
// absorbed: eliminated exactly, at a cost linear in its levels.
type system struct {
	blocks   []*block
	gram     matrix // lower triangle
	gradient []float64
	origin   []float64 // the coefficients at which the approximation was made

	absorbed *block
	levels   struct {
		sums                   matrix // weighted sums of each column, by level
		mass, gradient, origin []float64
	}

	factor, root matrix    // L and L⁻ᵀ, where LLᵀ is the posterior precision
	pull         []float64 // L⁻¹ times the penalised gradient
	solution     []float64
	logDet       float64
}

func (s *system) width() int { return len(s.gradient) }

// layOut numbers the coefficients of the blocks from start, and returns the next number.
func layOut(blocks []*block, start int) int {
	for _, b := range blocks {
		b.at, start = start, start+b.width()
	}
	return start
}

func newSystem(blocks []*block, absorbed *block) *system {
	width := layOut(blocks, 0)
	s := &system{blocks: blocks, absorbed: absorbed, gram: newMatrix(width, width), gradient: make([]float64, width)}
	for _, b := range blocks {
		s.origin = append(s.origin, b.Coefficients...)
	}
	if absorbed != nil {
		count := absorbed.width()
		s.levels.sums, s.levels.origin = newMatrix(count, width), slices.Clone(absorbed.Coefficients)
		s.levels.mass, s.levels.gradient = make([]float64, count), make([]float64, count)
	}
	return s
}

// add takes in some rows, given as the columns of x. The scratch has the same size.
func (s *system) add(x, scratch matrix, score, curvature, levels []float64) {
	weigh(scratch, x, s.gradient, score, curvature)
	const band = 24
	for from := 0; from < x.Rows; from += band {
		to := min(from+band, x.Rows)
		simd.AddMatMulNT(view(s.gram, from, to, to), view(scratch, from, to, x.Cols), view(x, 0, to, x.Cols))
	}
	if s.absorbed == nil {
		return
	}
	sumByLevel(s.levels.sums, scratch, levels)
	for i, level := range levels {
		s.levels.mass[int(level)] += curvature[i]
		s.levels.gradient[int(level)] += score[i]
	}
}

// weigh sets weighted to x times the curvature, and adds x·score to gradient.
func weigh(weighted, x matrix, gradient, score, curvature []float64) {
	for k := range x.Rows {
		simd.Mul(weighted.Row(k), x.Row(k), curvature)
		gradient[k] += simd.Dot(x.Row(k), score)
	}
}

func sumByLevel(sums, x matrix, levels []float64) {
	for k := range x.Rows {
		for i, value := range x.Row(k) {
			sums.Data[int(levels[i])*sums.Stride+k] += value
		}
	}
}

// levelPrecision is the posterior precision of a level's effect, given all else.
func (s *system) levelPrecision(level int) float64 {
	return s.levels.mass[level] + s.absorbed.Precisions[level]
}

// levelPull is the penalised gradient of a level's effect.
func (s *system) levelPull(level int) float64 {
	return s.levels.gradient[level] - s.absorbed.Precisions[level]*s.levels.origin[level]
}

// levelMeans returns the level sums over the levels' precisions, times sign.
func (s *system) levelMeans(sums matrix, sign float64) matrix {
	means := newMatrix(sums.Rows, sums.Cols)
	for level := range sums.Rows {
		simd.ScaleShift(means.Row(level), sums.Row(level), sign/s.levelPrecision(level), 0)
	}
	return means
}

// solve sets the blocks' coefficients to the penalised optimum.
func (s *system) solve() {
	s.factor, s.logDet = clone(s.gram), 0
	step := slices.Clone(s.gradient)
	for _, b := range s.blocks {
		for k, precision := range b.Precisions {
			s.factor.Row(b.at + k)[b.at+k] += precision
			step[b.at+k] -= precision * s.origin[b.at+k]
		}
	}
	if s.absorbed != nil {
		means := s.levelMeans(s.levels.sums, -1)
		simd.AddMatMulTN(s.factor, means, s.levels.sums)
		for level := range means.Rows {
			simd.Axpy(step, s.levelPull(level), means.Row(level))
			s.logDet += math.Log(s.levelPrecision(level))
		}
	}
	s.logDet += cholesky(s.factor)
	forward(s.factor, step)
	s.pull = slices.Clone(step)
	backward(s.factor, step)
	s.solution = slices.Clone(step)
	simd.Add(s.solution, s.solution, s.origin)
	for _, b := range s.blocks {
		copy(b.Coefficients, s.solution[b.at:])
	}
	for level, origin := range s.levels.origin {
		pull := s.levelPull(level) - simd.Dot(step, s.levels.sums.Row(level))
		s.absorbed.Coefficients[level] = origin + pull/s.levelPrecision(level)
	}
}

// restore puts the coefficients back where the approximation was made.
func (s *system) restore() {
	for _, b := range s.blocks {
		copy(b.Coefficients, s.origin[b.at:])
	}
	if s.absorbed != nil {
		copy(s.absorbed.Coefficients, s.levels.origin)
	}
}

// measure finds the freedom that each coefficient has in the last solution.
func (s *system) measure() {
	s.root = inverseRoot(s.factor)
	for _, b := range s.blocks {
		for k, precision := range b.Precisions {
			b.freedom[k] = max(1-precision*dotSelf(s.root.Row(b.at+k)), 0)
		}
	}
	if s.absorbed == nil {
		return
	}
	shared := s.levelSpread()
	for level, precision := range s.absorbed.Precisions {
		variance := 1/s.levelPrecision(level) + dotSelf(shared.Row(level))
		s.absorbed.freedom[level] = max(1-precision*variance, 0)
	}
}

// levelSpread extends root with a row for each absorbed level.
func (s *system) levelSpread() matrix {
	spread := newMatrix(s.absorbed.width(), s.width())
	simd.MatMul(spread, s.levelMeans(s.levels.sums, -1), s.root)
	return spread
}

// worth returns the evidence that would be lost without the block.
func (s *system) worth(b *block) float64 {
	rows := view(s.root, b.at, b.at+b.width(), s.width())
	covariance := newMatrix(b.width(), b.width())
	simd.AddMatMulNT(covariance, rows, rows)
	logDet := cholesky(covariance)
	distance := slices.Clone(s.solution[b.at:][:b.width()])
	forward(covariance, distance)
	return (dotSelf(distance)/(1+b.excess) + logDet + sumLogs(b.Precisions)) / 2
}

func sumLogs(values []float64) (sum float64) {
	for _, v := range values {
		sum += math.Log(v)
	}
	return sum
}

// sketch folds a row of the posterior's root, which starts at a given column,
// into a few directions. The signs make the covariance right on average, and it
// is exact when there are no more coefficients than directions.
func sketch(into []float32, root []float64, start int) {
	for k, value := range root {
		column := uint64(start + k)
		if column*column*0x9E3779B97F4A7C15>>63 == 1 {
			value = -value
		}
		into[column%directions] += float32(value)
	}
}
