package smooth

import (
	"math/rand/v2"
	"testing"
)

func TestClumpsOfRowsDoNotBendALine(t *testing.T) {
	const rows, clumps = 420, 70
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 21))
		places, shared := column(clumps, func(int) float64 { return 10 * rng.Float64() }), normals(rng, clumps)
		x := column(rows, func(i int) float64 { return places[i%clumps] })
		y := column(rows, func(i int) float64 { return x[i] + shared[i%clumps] + 0.4*rng.NormFloat64() })
		grid, means := column(41, func(k int) float64 { return 1 + float64(k)/5 }), make([]float64, 41)
		mustFit(t, y, everything, x).Model.Given([][]float64{grid}, len(grid)).Mean(means)
		for k := 1; k < len(grid); k++ {
			if slope := 5 * (means[k] - means[k-1]); slope < 0.3 || slope > 1.7 {
				t.Fatalf("seed %d: the slope at %.1f is %.2f, want 1", seed, grid[k], slope)
			}
		}
	}
}
