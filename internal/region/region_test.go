package region

import (
	"math/rand/v2"
	"testing"
)

func TestOutlinesACurvedCloud(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func() []float64 {
		x := 4*rng.Float64() - 2
		return []float64{1e6 * x, x*x + 0.1*rng.NormFloat64()}
	}
	points := make([][]float64, 2000)
	for i := range points {
		points[i] = draw()
	}
	r := Fit(points)
	outside := 0
	for range 2000 {
		if !r.Contains(draw()) {
			outside++
		}
	}
	if outside > 10 {
		t.Errorf("%d of 2000 fresh points are outside", outside)
	}
	for _, point := range [][]float64{{0, 2}, {1.5e6, 0.5}, {3e6, 9}} {
		if r.Contains(point) {
			t.Errorf("%v is inside", point)
		}
	}
}
