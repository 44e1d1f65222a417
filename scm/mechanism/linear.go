package mechanism

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// linear is x = Intercept + Slopes·parents + Scale·noise.
type linear struct {
	Intercept float64   `json:"intercept"`
	Slopes    []float64 `json:"slopes"`
	Scale     float64   `json:"scale"`
	Rows      float64   `json:"rows"`
}

func fitLinear(child Column, parents []Column, weights []float64) (Mechanism, error) {
	rows, total := len(child.Data), 0.0
	if rows <= len(parents)+1 {
		return nil, fmt.Errorf("too few rows to fit %q", child.Name)
	}
	design, target := mat.NewDense(rows, len(parents)+1, nil), mat.NewVecDense(rows, nil)
	for i, x := range child.Data {
		root := 1.0
		if weights != nil {
			root = math.Sqrt(weights[i])
		}
		total += root * root
		target.SetVec(i, root*x)
		design.Set(i, 0, root)
		for j, parent := range parents {
			design.Set(i, j+1, root*parent.Data[i])
		}
	}
	var coef, residual mat.VecDense
	if err := coef.SolveVec(design, target); err != nil {
		return nil, fmt.Errorf("fitting %q: %w", child.Name, err)
	}
	residual.MulVec(design, &coef)
	residual.SubVec(target, &residual)
	solved := coef.RawVector().Data
	return &linear{solved[0], solved[1:], residual.Norm(2) / math.Sqrt(total), total}, nil
}

func (*linear) Noises() int    { return 1 }
func (*linear) String() string { return "linear" }

func (m *linear) Redraw(rng *rand.Rand) Mechanism {
	drawn := *m
	drawn.Intercept += m.Scale * rng.NormFloat64() / math.Sqrt(m.Rows)
	return &drawn
}

func (m *linear) Given(parents [][]float64, rows int) Conditional {
	mean := make([]float64, rows)
	floats.AddConst(m.Intercept, mean)
	for j, slope := range m.Slopes {
		floats.AddScaled(mean, slope, parents[j])
	}
	return normalRows{mean, m.Scale}
}

type normalRows struct {
	mean  []float64
	scale float64
}

func (c normalRows) Mean(out []float64) { copy(out, c.mean) }

func (c normalRows) Generate(x []float64, noise [][]float64) {
	floats.AddScaledTo(x, c.mean, c.scale, noise[0])
}

func (c normalRows) Abduct(noise [][]float64, x []float64) {
	floats.Scale(1/c.scale, floats.SubTo(noise[0], x, c.mean))
}

func (c normalRows) LogDensity(out, x []float64) {
	for i := range out {
		z := (x[i] - c.mean[i]) / c.scale
		out[i] = -z*z/2 - math.Log(c.scale*math.Sqrt(2*math.Pi))
	}
}
