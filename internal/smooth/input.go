package smooth

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The shapes of a number, by their place on its axis.
const (
	lineShape = iota
	logShape
	// Waves are smooth in the knots' positions, and so finest where the values
	// crowd. Swells are smooth in the value itself.
	firstWave
	firstSwell = firstWave + knotCount - 1
	shapeCount = firstSwell + 10
)

const (
	// fewLevels is the most levels for which each has a shape of its own.
	fewLevels = 32
	// crossedLevels is the number of a larger category's levels that can interact.
	crossedLevels = 20
	// chunkRows is the most rows whose shapes are held in memory at once.
	chunkRows = 1 << 14
)

// An Input is a column prepared for regression. Many fits may share one, even
// at the same time. It keeps the values that it was given and does not copy them.
type Input struct {
	locator
	data []float64
	// distinct counts different values, as far as it matters: up to knotCount.
	distinct int
	even     bool // the knots are equally spaced, so that swells add nothing to waves
	role     Role
	cells    func() []cell
	columns  []func() []float64
}

// Numbers prepares a numeric column. Shifting, scaling or negating it changes no fit.
func Numbers(x []float64) *Input { return numeric(x, false) }

// Amounts prepares a column whose zero has a meaning, so that if all its values
// are positive their logarithm is among the candidate terms.
func Amounts(x []float64) *Input { return numeric(x, true) }

func numeric(x []float64, amounts bool) *Input {
	sorted := sortedSample(x)
	knots, even := placeKnots(sorted)
	if !increasing(knots) {
		return idle(x)
	}
	a := &axis{Knots: knots, Shapes: make([][]float64, firstWave)}
	s := newShaper(a, sorted)
	a.Shapes[lineShape] = s.line
	if amounts && knots[0] > 0 && knots[knotCount-1] > 1.5*knots[0] {
		logs := make([]float64, knotCount)
		for k, knot := range knots {
			logs[k] = math.Log(knot)
		}
		a.Shapes[logShape] = s.standardised(logs)
	}
	for _, wave := range waves()[1:] {
		a.Shapes = append(a.Shapes, s.centred(slices.Clone(wave)))
	}
	places := make([]cell, knotCount)
	(&axis{Knots: floats.Span(make([]float64, knotCount), knots[0], knots[knotCount-1])}).locator().locate(places, knots)
	for _, wave := range swells()[2:][:shapeCount-firstSwell] {
		swell, table := make([]float64, knotCount), a.padded(wave)
		for k := range swell {
			swell[k] = places[k].at(table)
		}
		a.Shapes = append(a.Shapes, s.bent(swell))
	}
	in := newInput(a, x, min(len(slices.Compact(sorted)), knotCount))
	in.even = even
	return in
}

// idle returns an input that no term can use.
func idle(x []float64) *Input { return newInput(&axis{Knots: []float64{0, 1}}, x, 1) }

// A shaper adjusts shapes to the distribution of a column's values.
type shaper struct {
	*axis
	cells []cell
	line  []float64
	// A shape's mean, and its covariance with the line, are its dot products with these.
	mass, moment []float64
}

func newShaper(a *axis, sample []float64) *shaper {
	s := &shaper{
		axis: a, cells: make([]cell, len(sample)), line: make([]float64, knotCount),
		mass: make([]float64, knotCount), moment: make([]float64, knotCount),
	}
	a.locator().locate(s.cells, sample)
	mean, sd := stat.PopMeanStdDev(sample, nil)
	for k, knot := range a.Knots {
		s.line[k] = (knot - mean) / sd
	}
	share := 1 / float64(len(sample))
	for i, c := range s.cells {
		for k, weight := range c.weights {
			s.mass[c.first+k] += share * weight
			s.moment[c.first+k] += share * weight * (sample[i] - mean) / sd
		}
	}
	return s
}

func (s *shaper) centred(shape []float64) []float64 {
	floats.AddConst(-floats.Dot(shape, s.mass), shape)
	return shape
}

// bent removes the shape's mean and its linear trend.
func (s *shaper) bent(shape []float64) []float64 {
	s.centred(shape)
	floats.AddScaled(shape, -floats.Dot(shape, s.moment), s.line)
	return shape
}

// standardised gives the shape zero mean and, unless it vanishes, unit variance.
func (s *shaper) standardised(shape []float64) []float64 {
	s.centred(shape)
	squares := 0.0
	for i := range s.cells {
		value := s.cells[i].at(shape)
		squares += value * value
	}
	floats.Scale(1/max(math.Sqrt(squares/float64(len(s.cells))), 1e-6), shape)
	return shape
}

// Levels prepares a category whose values are 0 to count-1, in no order.
func Levels(x []float64, count int) *Input {
	shares := make([]float64, count)
	for _, level := range x {
		shares[int(level)]++
	}
	var common []int
	for level, rows := range shares {
		if rows > 0 {
			common = append(common, level)
		}
	}
	floats.Scale(1/float64(len(x)), shares)
	seen := len(common)
	if count > fewLevels && seen > crossedLevels {
		// Levels that tie at the cut all stay out, so that their order cannot matter.
		slices.SortStableFunc(common, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
		cut := shares[common[crossedLevels]]
		common = slices.DeleteFunc(common, func(level int) bool { return shares[level] <= cut })
	}
	a := &axis{Levels: count}
	for _, level := range common {
		shape := make([]float64, count)
		shape[level] = 1
		floats.AddConst(-shares[level], shape)
		a.Shapes = append(a.Shapes, shape)
	}
	return newInput(a, x, seen)
}

func newInput(a *axis, x []float64, distinct int) *Input {
	in := &Input{locator: a.locator(), data: x, distinct: distinct}
	in.cells = sync.OnceValue(func() []cell {
		cells := make([]cell, len(x))
		in.locate(cells, x)
		return cells
	})
	for shape := range a.Shapes {
		in.columns = append(in.columns, sync.OnceValue(func() []float64 {
			column := make([]float64, len(x))
			a.read(column, shape, in.cells())
			return column
		}))
	}
	return in
}

// on returns an input with the same shapes and other values.
func (in *Input) on(x []float64) *Input {
	moved := newInput(in.axis, x, in.distinct)
	moved.even, moved.role = in.even, in.role
	return moved
}

// eachChunk visits the rows in order. A long table's inputs are prepared anew
// for each range of rows, so that their shapes are never all in memory.
func eachChunk(inputs []*Input, rows int, visit func(inputs []*Input, from, to int)) {
	if rows <= chunkRows {
		visit(inputs, 0, rows)
		return
	}
	const size = 2048
	chunk := make([]*Input, len(inputs))
	for from := 0; from < rows; from += size {
		to := min(from+size, rows)
		for j, in := range inputs {
			if first := slices.Index(inputs, in); first < j {
				chunk[j] = chunk[first]
			} else {
				chunk[j] = in.on(in.data[from:to])
			}
		}
		visit(chunk, from, to)
	}
}
