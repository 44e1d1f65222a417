package mechanism

import "math/rand/v2"

// An Exact equation makes a variable follow from its parents with no noise.
type Exact func(parents []float64) float64

// Noises is zero.
func (Exact) Noises() int { return 0 }

// Redraw returns e, about which nothing is uncertain.
func (e Exact) Redraw(*rand.Rand) Mechanism { return e }

func (Exact) String() string { return "defined" }

// Given implements [Mechanism].
func (e Exact) Given(parents [][]float64, rows int) Conditional {
	values := make(exactRows, rows)
	noiseless := funcRows{func(row []float64, _ float64) float64 { return e(row) }, parents}
	noiseless.Generate(values, [][]float64{values})
	return values
}

type exactRows []float64

func (c exactRows) Generate(x []float64, _ [][]float64) { copy(x, c) }
func (c exactRows) Mean(out []float64)                  { copy(out, c) }
func (exactRows) Abduct([][]float64, []float64)         {}

// LogDensity is zero: the value adds nothing to what its parents have said.
func (exactRows) LogDensity(out, _ []float64) { clear(out) }
