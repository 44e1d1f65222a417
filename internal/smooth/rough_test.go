package smooth

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/internal/normal"
)

func TestRoughComesCloseToTheTrueLikelihood(t *testing.T) {
	const rows = 1000
	rng := rand.New(rand.NewPCG(1, 7))
	a, b, idle, e := normal.Draw(rows, rng), normal.Draw(rows, rng), normal.Draw(rows, rng), normal.Draw(rows, rng)
	// Each equation returns y, and the derivative of y with respect to e.
	for name, equation := range map[string]func(a, b, e float64) (y, slope float64){
		"linear":      func(a, b, e float64) (float64, float64) { return a - b + e, 1 },
		"interacting": func(a, b, e float64) (float64, float64) { return math.Sin(a) + a*b + e/2, 0.5 },
		"scale":       func(a, b, e float64) (float64, float64) { return a*a + math.Exp(b/2)*e, math.Exp(b / 2) },
		"warped": func(a, b, e float64) (float64, float64) {
			y := math.Exp((a + math.Tanh(b) + e/2) / 2)
			return y, y / 4
		},
	} {
		y, truth := make([]float64, rows), 0.0
		for i := range y {
			var slope float64
			y[i], slope = equation(a[i], b[i], e[i])
			truth += normal.LogPDF(e[i]) - math.Log(slope)
		}
		inputs := []*Input{Numbers(a), Numbers(b), Numbers(idle)}
		estimate, worths, err := Rough(t.Context(), y, inputs, Options{Curves: true, Interactions: true, Scale: true, Warp: true})
		if err != nil || estimate.Evidence > truth || estimate.Evidence < truth-80 {
			t.Errorf("%s: evidence %.0f against a true likelihood of %.0f (error %v)", name, estimate.Evidence, truth, err)
		} else if min(worths[0], worths[1]) < 30 || worths[2] > 5 {
			t.Errorf("%s: the inputs are worth %.0f", name, worths)
		}
	}
}
