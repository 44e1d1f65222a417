package indep

import (
	"math"
	"math/rand/v2"
	"testing"
)

func column(n int, value func(i int) float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = value(i)
	}
	return x
}

func TestIndependentColumnsAreRejectedAtTheStatedRate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	normal := func(int) float64 { return rng.NormFloat64() }
	sides := map[string]func(n int) *Side{
		"number": func(n int) *Side { return Numbers(column(n, normal)) },
		"rating": func(n int) *Side { return Numbers(column(n, func(int) float64 { return math.Round(normal(0)) })) },
		"gaps":   func(n int) *Side { return Numbers(column(n, func(int) float64 { return math.Log(1 + normal(0)) })) },
		"levels": func(n int) *Side {
			return NewSide(Column{column(n, func(int) float64 { return math.Floor(20 * rng.ExpFloat64()) }), true})
		},
		"three related columns": func(n int) *Side {
			x := column(n, normal)
			return Numbers(x, column(n, func(i int) float64 { return x[i] + normal(i) }), column(n, normal))
		},
	}
	for _, name := range []string{"number", "rating", "gaps", "levels", "three related columns"} {
		for _, n := range []int{30, 200} {
			const trials = 1000
			var below5, below1 float64
			for range trials {
				p := Test(sides[name](n), sides["number"](n)).P
				if p < 0.05 {
					below5 += 1.0 / trials
				}
				if p < 0.01 {
					below1 += 1.0 / trials
				}
			}
			t.Logf("%s, %d rows: %.3f and %.3f", name, n, below5, below1)
			if below5 > 0.07 || below1 > 0.02 || n > 100 && below5 < 0.025 {
				t.Errorf("%s, %d rows: rejected %.3f at 5%% and %.3f at 1%%", name, n, below5, below1)
			}
		}
	}
}

func TestDependenceWithoutCorrelationIsFound(t *testing.T) {
	const n = 500
	rng := rand.New(rand.NewPCG(2, 1))
	x := column(n, func(int) float64 { return rng.NormFloat64() })
	z := column(n, func(int) float64 { return rng.NormFloat64() })
	level := column(n, func(int) float64 { return float64(rng.IntN(12)) })
	for name, c := range map[string]struct {
		side *Side
		y    func(i int) float64
	}{
		"parabola": {Numbers(x), func(i int) float64 { return x[i]*x[i] + 2*rng.NormFloat64() }},
		"wave":     {Numbers(x), func(i int) float64 { return math.Cos(5*x[i]) + rng.NormFloat64()/2 }},
		"spread":   {Numbers(x), func(i int) float64 { return math.Exp(x[i]/2) * rng.NormFloat64() }},
		"product":  {Numbers(x, z), func(i int) float64 { return math.Copysign(rng.Float64(), x[i]*z[i]) }},
		"category": {NewSide(Column{level, true}), func(i int) float64 { return math.Mod(level[i], 2) + rng.NormFloat64() }},
	} {
		if got := Test(c.side, Numbers(column(n, c.y))); got.P > 1e-4 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestOnlyRanksMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	x := column(100, func(int) float64 { return math.Round(3 * rng.NormFloat64()) })
	y := Numbers(column(100, func(i int) float64 { return x[i] + 9*rng.NormFloat64() }))
	want, got := Test(Numbers(x), y), Test(y, Numbers(column(100, func(i int) float64 { return -math.Exp(x[i]) })))
	if math.Abs(got.Z-want.Z) > 1e-9 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := Test(y, y).Strength; got < 0.95 || got > 1 {
		t.Errorf("a column's strength with itself is %v", got)
	}
	if got := Test(Numbers(make([]float64, 100)), y); got.P != 1 {
		t.Errorf("a constant gives %+v", got)
	}
}

func BenchmarkTest(b *testing.B) {
	rng := rand.New(rand.NewPCG(4, 1))
	x := column(1000, func(int) float64 { return rng.NormFloat64() })
	for b.Loop() {
		Test(Numbers(x), Numbers(x))
	}
}
