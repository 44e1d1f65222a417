package posterior

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// observing is the likelihood of seeing f(point) plus normal noise equal the value.
func observing(value, sd float64, f func(a, b float64) float64) Likelihood {
	return func(out []float64, points [][]float64, _ []int) {
		for i := range out {
			out[i] = distuv.Normal{Mu: f(points[0][i], points[1][i]), Sigma: sd}.LogProb(value)
		}
	}
}

func TestMatchesTheNormalPosteriorHoweverSharp(t *testing.T) {
	for _, sd := range []float64{1, 0.01} {
		sum := observing(3, sd, func(a, b float64) float64 { return a + b })
		got, err := Draw(t.Context(), sum, 100, 2, 128, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		total := 2 + sd*sd
		mean, variance := stat.MeanVariance(got.Points[0], nil)
		if math.Abs(mean-3/total) > 0.04 || math.Abs(variance-(1-1/total)) > 0.04 {
			t.Errorf("sd %v: mean %v and variance %v, want %v and %v", sd, mean, variance, 3/total, 1-1/total)
		}
		want := distuv.Normal{Sigma: math.Sqrt(total)}.LogProb(3)
		if evidence := stat.Mean(got.LogEvidence, nil); math.Abs(evidence-want) > 0.1 {
			t.Errorf("sd %v: evidence %v, want %v", sd, evidence, want)
		}
	}
}

func TestKeepsBothPeaks(t *testing.T) {
	square := observing(4, 0.1, func(a, _ float64) float64 { return a * a })
	got, err := Draw(t.Context(), square, 50, 2, 128, rand.New(rand.NewPCG(2, 2)))
	if err != nil {
		t.Fatal(err)
	}
	if mean, sd := stat.MeanStdDev(got.Points[0], nil); math.Abs(mean) > 0.2 || math.Abs(sd-2) > 0.03 {
		t.Errorf("mean %v and sd %v, want peaks at ±2", mean, sd)
	}
}

func TestNamesAnImpossibleCase(t *testing.T) {
	likelihood := func(out []float64, _ [][]float64, owner []int) {
		for i := range out {
			out[i] = math.Log(math.Abs(float64(owner[i] - 2)))
		}
	}
	_, err := Draw(t.Context(), likelihood, 4, 1, 1, rand.New(rand.NewPCG(3, 3)))
	if !errors.Is(err, ImplausibleError{Case: 2}) {
		t.Errorf("got %v", err)
	}
}
