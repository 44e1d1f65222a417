package spline

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/flows/ad"
)

type oraclePoints struct {
	Kind      []string
	X, Y      []float64
	LogAbsDet []float64 `json:"log_abs_det"`
}

type oracleCase struct {
	Name             string
	Bins             int
	Bound            float64
	KnotX            []float64 `json:"knot_x"`
	KnotY            []float64 `json:"knot_y"`
	KnotDerivative   []float64 `json:"knot_derivative"`
	Forward, Inverse oraclePoints
}

func (c oracleCase) knots(tape *ad.Tape, points int) knots {
	repeat := func(values []float64) *ad.Tensor {
		if values == nil {
			return nil
		}
		return tape.New(len(values), 1, values).Broadcast(len(values), points)
	}
	return knots{x: repeat(c.KnotX), y: repeat(c.KnotY), slopes: repeat(c.KnotDerivative)}
}

// The reference values were computed by nflows 0.14 in float64.
func TestSplinesMatchNflows(t *testing.T) {
	for name, f := range map[string]family{"linear": linear{}, "quadratic": quadratic{}, "cubic": cubic{}, "rational_quadratic": rationalQuadratic{}} {
		text, err := os.ReadFile("testdata/spline_" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		var file struct{ Cases []oracleCase }
		if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) == 0 {
			t.Fatal("no cases:", err)
		}
		for _, c := range file.Cases {
			t.Run(name+"/"+c.Name, func(t *testing.T) { checkOracle(t, f, c) })
		}
	}
}

func checkOracle(t *testing.T, f family, c oracleCase) {
	s, tape := &Spline{grid{c.Bins, c.Bound}, f}, ad.NewTape(ad.Float64)
	compare := func(what string, got *ad.Tensor, want []float64, kinds []string, tolerance float64) {
		for i, v := range got.Values() {
			jump := kinds != nil && kinds[i] == "knot" && f == linear{} // either bin's slope is right
			if !jump && !(math.Abs(v-want[i]) <= tolerance) {
				t.Errorf("%s at point %d is %.15g, want %.15g", what, i, v, want[i])
			}
		}
	}
	p, n := c.Forward, len(c.Forward.X)
	y, logSlope := s.forward(tape.New(1, n, p.X), c.knots(tape, n))
	compare("y", y, p.Y, nil, 1e-12)
	compare("the log-slope", logSlope, p.LogAbsDet, p.Kind, 1e-9)

	if c.Inverse.X != nil {
		p, n = c.Inverse, len(c.Inverse.X)
	} else { // read the forward values backwards
		p.LogAbsDet = slices.Clone(tape.New(1, n, p.LogAbsDet).Neg().Values())
		for i, y := range p.Y {
			if p.Kind[i] == "bound" { // rounding may have left it outside, where the slope is one
				p.Y[i] = math.Copysign(c.Bound, y)
			}
		}
	}
	x, logSlope, err := s.inverse(tape.New(1, n, p.Y), c.knots(tape, n))
	if err != nil {
		t.Fatal(err)
	}
	compare("x", x, p.X, nil, 1e-10)
	compare("the inverse's log-slope", logSlope, p.LogAbsDet, p.Kind, 1e-7)
}
