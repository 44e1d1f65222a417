package mechanism

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/smooth"
)

// rangeDraws is how many draws average over the noise that a discrete value leaves open.
const rangeDraws = 64

// A Source is a variable whose noise shares a hidden cause with the noise of
// the variable being fitted.
type Source struct {
	Column
	// Mechanism is its own equation, and Parents hold that equation's inputs.
	Mechanism Mechanism
	Parents   [][]float64
	// Set marks the rows in which an experiment overrode the equation. It may be nil.
	Set []bool
	// Indirect says that the hidden cause is shared only with other sources.
	Indirect bool
	// Instrument, for a parent, is what moves it apart from its noise. It may be nil.
	Instrument *Instrument
}

// noiseShapes are functions with mean zero of a standard normal noise. The
// hidden part of an outcome is expanded in them, the first being the noise itself.
var noiseShapes = []func(e float64) float64{
	func(e float64) float64 { return e },
	func(e float64) float64 { return e*e - 1 },
	func(e float64) float64 { return e * (e*e - 3) },
	func(e float64) float64 { return math.Cos(math.Pi * normal.CDF(e)) },
	func(e float64) float64 { return math.Cos(2 * math.Pi * normal.CDF(e)) },
}

const plain = smooth.Straight | smooth.Alone

func control(name string, role smooth.Role, data []float64) Column {
	return Column{Variable{Name: name, Type: Continuous, role: role}, data}
}

// controls returns what each row shows of the source's noise. All have mean
// zero whatever its parents, and are zero where an experiment hid the noise.
func (s Source) controls() []Column {
	given := s.Mechanism.Given(s.Parents, len(s.Data))
	shapes := noiseShapes
	if s.Mechanism.Noises() > 1 {
		shapes = shapes[:1]
	}
	var columns []Column
	for k, expected := range s.expect(given, shapes) {
		role := smooth.Unshrunk | smooth.Straight
		if k%len(shapes) > 0 {
			role = smooth.Optional | plain
		}
		columns = append(columns, control(s.Name, role, expected))
	}
	if s.Type != Unordered {
		// With the plain residual in, the noise's shape cannot pass for an instrument.
		residual := make([]float64, len(s.Data))
		given.Mean(residual)
		columns = append(columns, control(s.Name, smooth.Unshrunk|plain, floats.SubTo(residual, s.Data, residual)))
	}
	for i, set := range s.Set {
		for k := 0; set && k < len(columns); k++ {
			columns[k].Data[i] = 0
		}
	}
	return columns
}

// expect returns the expectation of each shape of each noise, given the row's value.
func (s Source) expect(given Conditional, shapes []func(float64) float64) [][]float64 {
	draws := rangeDraws
	if continuous(s.Column) {
		draws = 1
	}
	rng := rand.New(rand.NewPCG(0, 0))
	noise, slots := make([][]float64, s.Mechanism.Noises()), make([][]int, s.Mechanism.Noises())
	var sums [][]float64
	for k := range noise {
		noise[k], slots[k] = make([]float64, len(s.Data)), rng.Perm(draws)
		for range shapes {
			sums = append(sums, make([]float64, len(s.Data)))
		}
	}
	for draw := range draws {
		for k := range noise {
			fill(noise[k], normal.Quantile((float64(slots[k][draw])+0.5)/float64(draws)))
		}
		given.Abduct(noise, s.Data)
		for k, sum := range sums {
			const farthest = 5 // so that an outlier cannot steer a polynomial
			for i, e := range noise[k/len(shapes)] {
				sum[i] += shapes[k%len(shapes)](min(max(e, -farthest), farthest)) / float64(draws)
			}
		}
	}
	return sums
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}

// continuous reports whether each of a column's values fixes its noise.
func continuous(c Column) bool {
	return c.Type == Continuous || c.Type == Positive ||
		c.Type == Bounded && floats.Min(c.Data) > c.Low && floats.Max(c.Data) < c.High
}

func (s Source) experimental() bool { return slices.Contains(s.Set, true) }

// shown is 1 in the rows that show the source's noise, and 0 in an experiment's.
func (s Source) shown(role smooth.Role) Column {
	data := make([]float64, len(s.Set))
	for i, set := range s.Set {
		data[i] = array.Indicator(!set)
	}
	return control(s.Name, role, data)
}

// controlsOf returns the controls of the direct sources, less what the indirect
// ones explain. That keeps the child's noise independent of the indirect ones.
func controlsOf(ctx context.Context, sources []Source, weights []float64) ([]Column, error) {
	var direct, indirect []Column
	for _, s := range sources {
		if s.Indirect {
			indirect = append(indirect, s.controls()...)
		} else {
			direct = append(direct, s.controls()...)
		}
	}
	// A shape that a two-valued source leaves constant has nothing to add.
	direct = slices.DeleteFunc(direct, func(c Column) bool { return floats.Max(c.Data)-floats.Min(c.Data) == 0 })
	for k := 0; indirect != nil && k < len(direct); k++ {
		var err error
		if direct[k].Data, err = residuals(ctx, direct[k].Data, indirect, smooth.Options{Weights: weights}); err != nil {
			return nil, err
		}
	}
	return direct, nil
}

// residuals returns y less its least-squares regression on the columns.
func residuals(ctx context.Context, y []float64, columns []Column, opts smooth.Options) ([]float64, error) {
	fit, err := smooth.Fit(ctx, y, inputsOf(columns), opts)
	if err != nil {
		return nil, err
	}
	mean := make([]float64, len(y))
	fit.Model.Given(dataOf(columns), len(y)).Mean(mean)
	return floats.SubTo(mean, y, mean), nil
}
