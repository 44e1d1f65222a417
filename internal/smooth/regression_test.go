package smooth

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/causalflow/causalflow/internal/simd"
)

func column(rows int, value func(i int) float64) []float64 {
	values := make([]float64, rows)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func normals(rng *rand.Rand, rows int) []float64 {
	return column(rows, func(int) float64 { return rng.NormFloat64() })
}

func rms(a, b []float64) float64 { return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a))) }

// unitNormal is the likelihood of y with noise of variance one.
func unitNormal(y []float64) Likelihood {
	return func(eta, score, curvature []float64) float64 {
		simd.Sub(score, y, eta)
		simd.Fill(curvature, 1)
		return -dotSelf(score)/2 - float64(len(y))*logRoot2Pi
	}
}

func TestFactorsMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 2, 7, 8, 9, 16, 37} {
		var (
			a         mat.SymDense
			reference mat.Cholesky
			inverse   mat.Dense
		)
		a.SymOuterK(1, mat.NewDense(size, 2*size, normals(rng, 2*size*size)))
		reference.Factorize(&a)
		l := simd.Dense(mat.DenseCopyOf(&a).RawMatrix().Data, size, size)
		logDet, root := cholesky(l), mat.NewDense(size, size, inverseRoot(l).Data)
		inverse.Product(root, root.T(), &a)
		if math.Abs(logDet-reference.LogDet()) > 1e-9 || !mat.EqualApprox(&inverse, mat.NewDiagDense(size, column(size, func(int) float64 { return 1 })), 1e-9) {
			t.Errorf("size %d: log-determinant %g, want %g, or a wrong inverse", size, logDet, reference.LogDet())
		}
	}
}

func TestShapesAreCubicInsideAndLinearBeyond(t *testing.T) {
	a := &axis{Knots: []float64{0, 1, 3, 4, 8, 9}}
	cube := func(x float64) float64 { return x*x*x - 2*x }
	a.Shapes = [][]float64{column(6, func(k int) float64 { return cube(a.Knots[k]) })}
	x := []float64{0, 0.3, 2.2, 4, 8.9, 9, 11, -2}
	cells, got := make([]cell, len(x)), make([]float64, len(x))
	a.locator().locate(cells, x)
	a.read(got, 0, cells)
	want := column(len(x), func(i int) float64 { return cube(x[i]) })
	want[6], want[7] = cube(9)+2*(cube(9)-cube(8)), -2*cube(1)
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Under Gaussian noise Laplace's approximation is exact, absorbed levels included.
func TestEvidenceIsTheMarginalLikelihood(t *testing.T) {
	const rows, levels = 150, 40
	rng := rand.New(rand.NewPCG(2, 1))
	x, effects := normals(rng, rows), normals(rng, levels)
	group := column(rows, func(int) float64 { return float64(rng.IntN(levels)) })
	y := column(rows, func(i int) float64 { return 3*math.Sin(2*x[i]) + effects[int(group[i])] + rng.NormFloat64() })
	r := NewRegression([]*Input{Numbers(x), Levels(group, levels)}, rows, Terms{Curves: true})
	evidence, err := r.Fit(t.Context(), unitNormal(y))
	if err != nil {
		t.Fatal(err)
	}
	covariance, basis := mat.NewSymDense(rows, nil), make([]float64, rows)
	for i := range rows {
		covariance.SetSym(i, i, 1)
	}
	p := r.Predictor()
	for _, each := range p.Terms {
		for k, precision := range each.Precisions {
			one := term{Factors: each.Factors, weights: weights{Coefficients: make([]float64, len(each.Precisions))}}
			one.Coefficients[k] = 1
			(&Predictor{Axes: p.Axes, Terms: []term{one}}).Eval(basis, [][]float64{x, group})
			covariance.SymRankOne(covariance, 1/precision, mat.NewVecDense(rows, basis))
		}
	}
	for _, b := range r.blocks {
		evidence += b.cost
	}
	marginal, _ := distmv.NewNormal(make([]float64, rows), covariance, nil)
	if want := marginal.LogProb(y); math.Abs(evidence-want) > 1e-6 || p.String() != "additive" {
		t.Errorf("%s fit with evidence %g, want additive and %g", p, evidence, want)
	}
}

func TestLogisticRegressionFindsAnInteraction(t *testing.T) {
	const rows = 4000
	rng := rand.New(rand.NewPCG(3, 1))
	a, b := normals(rng, rows), normals(rng, rows)
	truth := column(rows, func(i int) float64 { return a[i]*b[i] + math.Sin(2*a[i]) })
	y := column(rows, func(i int) float64 { return math.Floor(rng.Float64() + 1/(1+math.Exp(-truth[i]))) })
	r := NewRegression([]*Input{Numbers(a), Numbers(b)}, rows, Terms{Curves: true, Interactions: true})
	_, err := r.Fit(t.Context(), func(eta, score, curvature []float64) (sum float64) {
		for i, v := range eta {
			p := 1 / (1 + math.Exp(-v))
			score[i], curvature[i] = y[i]-p, p*(1-p)
			sum += y[i]*v - math.Log1p(math.Exp(v))
		}
		return sum
	})
	got := make([]float64, rows)
	r.Predictor().Eval(got, [][]float64{a, b})
	if err != nil || rms(got, r.Fitted()) > 1e-9 || rms(got, truth) > 0.25 {
		t.Errorf("%g from the fitted values and %g from the truth (%v)", rms(got, r.Fitted()), rms(got, truth), err)
	}
}

func TestManyLevelsAreShrunk(t *testing.T) {
	const rows, levels = 1500, 300
	rng := rand.New(rand.NewPCG(4, 1))
	level := func(int) float64 { return math.Floor(levels * math.Pow(rng.Float64(), 2)) }
	shop, clerk := column(rows, level), column(rows, level)
	shops, clerks := normals(rng, levels), normals(rng, levels)
	truth := column(rows, func(i int) float64 { return 0.5*shops[int(shop[i])] + 0.5*clerks[int(clerk[i])] })
	y := column(rows, func(i int) float64 { return truth[i] + rng.NormFloat64() })
	r := NewRegression([]*Input{Levels(shop, levels), Levels(clerk, levels)}, rows, Terms{Curves: true, Interactions: true})
	// Least squares would be off by about the root of 570/1500, or 0.62.
	if _, err := r.Fit(t.Context(), unitNormal(y)); err != nil || rms(r.Fitted(), truth) > 0.47 {
		t.Errorf("error %g (%v)", rms(r.Fitted(), truth), err)
	}
}
