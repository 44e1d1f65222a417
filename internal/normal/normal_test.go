package normal

import (
	"math"
	"testing"
)

func TestQuantileInvertsCDF(t *testing.T) {
	for _, z := range []float64{-30, -5, -1, 0, 0.3, 4} {
		if got := Quantile(CDF(z)); math.Abs(got-z) > 1e-9 {
			t.Errorf("Quantile(CDF(%v)) = %v", z, got)
		}
	}
}

func TestConfineKeepsTheQuantileInEitherTail(t *testing.T) {
	for _, r := range [][2]float64{{-1, 2}, {9, 10}, {math.Inf(-1), -12}, {12, math.Inf(1)}} {
		z := Confine(0.5, r[0], r[1])
		if got := Mass(r[0], z) / Mass(r[0], r[1]); math.Abs(got-CDF(0.5)) > 1e-9 {
			t.Errorf("in %v the quantile is %v, want %v", r, got, CDF(0.5))
		}
	}
}
