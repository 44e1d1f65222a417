package elementwise

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// The reference values were computed by zuko 1.6.0 in float64.
func TestSumOfSquaresMatchesZuko(t *testing.T) {
	text, err := os.ReadFile("testdata/sos_polynomial.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Cases []struct {
			Name         string
			Coefficients [][]float64
			MinSlope     float64 `json:"min_slope"`
			Forward      struct {
				X, Y      []float64
				LogAbsDet []float64 `json:"log_abs_det"`
			}
		}
	}
	if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range file.Cases {
		tape, n, count := ad.NewTape(ad.Float64), len(c.Forward.X), len(c.Coefficients)
		flat := slices.Concat(c.Coefficients...)
		byPower := tape.New(count, len(flat)/count, flat).Transpose().Reshape(len(flat), 1)
		p := newPolynomial(byPower.Broadcast(len(flat), n), count, c.MinSlope, math.Inf(1))
		y, slope := p.at(tape.New(1, n, c.Forward.X))
		x, err := flows.Solve(p.at, tape.New(1, n, c.Forward.Y), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		want := slices.Concat(c.Forward.Y, c.Forward.LogAbsDet, c.Forward.X)
		for i, got := range ad.Concat(y, slope.Log(), x).Values() {
			if !(math.Abs(got-want[i]) <= 1e-11*(1+math.Abs(want[i]))) {
				t.Errorf("%s: value %d is %.15g, want %.15g", c.Name, i, got, want[i])
			}
		}
	}
}
