package odds

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/normal"
)

func logit(p float64) float64    { return math.Log(p / (1 - p)) }
func logistic(v float64) float64 { return 1 / (1 + math.Exp(-v)) }

func TestNormalLogOddsAndTheirInverse(t *testing.T) {
	z := append(floats.Span(make([]float64, 7001), -36, 36), 1e3, -1e9)
	v, slope, back := make([]float64, len(z)), make([]float64, len(z)), make([]float64, len(z))
	FromNormal(v, slope, z)
	ToNormal(back, v)
	for i, at := range z {
		if math.Abs(back[i]-at) > 1e-13*(1+math.Abs(at)) {
			t.Fatalf("%g came back as %g", at, back[i])
		}
		below, above := normal.CDF(at), normal.CDF(-at)
		want, wantSlope := math.Log(below/above), math.Exp(normal.LogPDF(at))/(below*above)
		if math.Abs(at) <= 36 && (math.Abs(v[i]-want) > 1e-7 || math.Abs(slope[i]/wantSlope-1) > 1e-6) {
			t.Fatalf("at %g the log-odds are %g with slope %g; want %g and %g", at, v[i], slope[i], want, wantSlope)
		}
	}
}

func TestRangesAgreeWithPlainProbabilities(t *testing.T) {
	low, high := []float64{logit(0.2)}, []float64{logit(0.7)}
	mass, confined, truncated := []float64{0}, []float64{logit(0.1)}, []float64{0}
	LogMass(mass, low, high)
	Confine(confined, low, high)
	Truncate(truncated, high, low)
	restored := slices.Clone(truncated)
	Restore(restored, low)
	got := []float64{math.Exp(mass[0]), logistic(confined[0]), logistic(truncated[0]), logistic(restored[0])}
	if want := []float64{0.5, 0.25, 0.625, 0.7}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRangesFarInTheTails(t *testing.T) {
	low, high, mass := []float64{2000, -2001}, []float64{2001, -2000}, make([]float64, 2)
	LogMass(mass, low, high)
	if want := -2000 + math.Log(1-1/math.E); !floats.EqualApprox(mass, []float64{want, want}, 1e-12) {
		t.Errorf("the log-probabilities are %v, want %g", mass, want)
	}
	previous := low
	for _, prior := range []float64{-900, -2, 0, 2, 900} {
		v := []float64{prior, prior}
		Confine(v, low, high)
		for i := range v {
			if !(low[i] < v[i] && previous[i] <= v[i] && v[i] < high[i]) {
				t.Errorf("the prior %g was moved to %g", prior, v[i])
			}
		}
		previous = v
	}
}
