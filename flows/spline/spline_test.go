package spline

import (
	"math"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
)

var splines = map[string]*Spline{
	"linear": Linear(6, 3), "quadratic": Quadratic(6, 3), "cubic": Cubic(6, 3),
	"rational-quadratic": RationalQuadratic(6, 3), "linear-rational": LinearRational(6, 3),
}

func TestEverySplineConformsInEveryForm(t *testing.T) {
	for name, s := range splines {
		t.Run(name, func(t *testing.T) { flowtest.Transformer(t, s, flowtest.Options{}) })
	}
}

func TestZerosGiveTheIdentity(t *testing.T) {
	for name, s := range splines {
		tape := ad.NewTape(ad.Float64)
		x := tape.New(1, 5, []float64{-3, -2.7, 0.1, 1.3, 2.9})
		y, _, _ := s.Forward(x, tape.Full(s.Size(), 5, 0))
		if moved := slices.Max(y.Sub(x).Abs().Values()); !(moved < 1e-12) {
			t.Errorf("%s moves a point by %g", name, moved)
		}
	}
}

// hardPoints are the knots and the bounds, their neighbours one ulp away, and the far tails.
func hardPoints(knots []float64, precision ad.Precision) []float64 {
	points := []float64{-1e12, 1e12, 0.3}
	for _, v := range knots {
		if precision == ad.Float32 {
			points = append(points, v, float64(math.Nextafter32(float32(v), -9)), float64(math.Nextafter32(float32(v), 9)))
		} else {
			points = append(points, v, math.Nextafter(v, -9), math.Nextafter(v, 9))
		}
	}
	return points
}

func TestHardPointsUnderExtremeParameters(t *testing.T) {
	for name, s := range splines {
		for _, precision := range []ad.Precision{ad.Float64, ad.Float32} {
			tape := ad.NewTape(precision)
			for trial := range 120 {
				tape.Reset()
				tape.Seed(uint64(trial), 0)
				size := []float64{0, 1, 5, 30, 1e3, 1e6}[trial%6]
				column := tape.Generate(s.Size(), 1, tape.Rand.NormFloat64).Scale(size)
				k := s.family.knots(s.grid, column)
				if problem := survive(s.Forward, s.Inverse, column, hardPoints(k.x.Values(), precision)); problem != "" {
					t.Fatalf("%s, precision %d, parameters of size %g: forward: %s", name, precision, size, problem)
				}
				if problem := survive(s.Inverse, s.Forward, column, hardPoints(k.y.Values(), precision)); problem != "" {
					t.Fatalf("%s, precision %d, parameters of size %g: inverse: %s", name, precision, size, problem)
				}
			}
		}
	}
}

// survive asks for finite values and gradients, and a round trip as accurate as the slopes allow.
func survive(there, back flows.Direction, column *ad.Tensor, points []float64) string {
	tape := column.Tape()
	in, theta := tape.Watch(tape.New(1, len(points), points)), tape.Watch(column.Broadcast(column.Rows(), len(points)))
	out, logSlope, err := there(in, theta)
	if err == nil {
		err = tape.Backward(out, logSlope)
	}
	if err != nil {
		return err.Error()
	}
	if !(ad.Concat(out, logSlope, in.Grad(), theta.Grad()).Scale(0).Sum().Values()[0] == 0) {
		return "a value or a gradient is not finite"
	}
	// Rounding moves the result by a few ulps, so the input must lie between the images of those.
	slack := 64 * tape.Epsilon()
	below, _, errBelow := back(out.Shift(-slack), theta)
	above, _, errAbove := back(out.Shift(slack), theta)
	if errBelow != nil || errAbove != nil {
		return "the way back failed"
	}
	if !(slices.Max(ad.Concat(below.Sub(in), in.Sub(above)).Values()) <= slack) {
		return "the round trip is inaccurate"
	}
	return ""
}
