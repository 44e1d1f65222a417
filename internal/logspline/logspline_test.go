package logspline

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

type law interface {
	Quantile(p float64) float64
	LogProb(x float64) float64
}

// twoModes is an even mixture of normals that lie far apart.
type twoModes struct{}

func (twoModes) Quantile(p float64) float64 {
	return distuv.UnitNormal.Quantile(math.Mod(2*p, 1)) + math.Copysign(5, p-0.5)
}

func (twoModes) LogProb(x float64) float64 {
	return math.Log((distuv.UnitNormal.Prob(x-5) + distuv.UnitNormal.Prob(x+5)) / 2)
}

// laws come with the divergence, in nats a value, allowed to a fit of 1,000 values.
var laws = map[string]struct {
	law
	divergence float64
}{
	"normal":      {distuv.Normal{Mu: 1e9, Sigma: 1e6}, 0.005},
	"uniform":     {distuv.Uniform{Min: 0, Max: 1}, 0.04},
	"exponential": {distuv.Exponential{Rate: 1}, 0.03},
	"laplace":     {distuv.Laplace{Scale: 1}, 0.015},
	"cauchy":      {distuv.StudentsT{Sigma: 1, Nu: 1}, 0.03},
	"lognormal":   {distuv.LogNormal{Sigma: 2}, 0.04},
	"two modes":   {twoModes{}, 0.02},
}

func draw(l law, n int, seed uint64) []float64 {
	rng := rand.New(rand.NewPCG(seed, 1))
	x := make([]float64, n)
	for i := range x {
		x[i] = l.Quantile(rng.Float64())
	}
	return x
}

func mustFit(t testing.TB, x, weights []float64) Estimate {
	t.Helper()
	e, err := Fit(x, weights)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func apply(method func(out, in []float64), in ...float64) []float64 {
	out := make([]float64, len(in))
	method(out, in)
	return out
}

func TestFitIsCloseToTheTruth(t *testing.T) {
	for name, l := range laws {
		x, fresh := draw(l, 1000, 1), draw(l, 5000, 2)
		e := mustFit(t, x, nil)
		var divergence float64
		for i, got := range apply(e.Density.LogDensity, fresh...) {
			divergence += (l.LogProb(fresh[i]) - got) / float64(len(fresh))
		}
		t.Logf("%s: divergence %.4f, penalty %.1f", name, divergence, e.Penalty)
		if math.Abs(divergence) > l.divergence {
			t.Errorf("%s: divergence %.4f", name, divergence)
		}
		if got := floats.Sum(apply(e.Density.LogDensity, x...)); math.Abs(got-e.Evidence-e.Penalty) > 2 {
			t.Errorf("%s: the map's log-likelihood is %.1f, the spline's %.1f", name, got, e.Evidence+e.Penalty)
		}
	}
}

func TestGaussianDataGiveAGaussian(t *testing.T) {
	for _, n := range []int{20, 200, 5000} {
		exact := 0
		for seed := range uint64(100) {
			if mustFit(t, draw(distuv.UnitNormal, n, seed), nil).Density.Gaussian() {
				exact++
			}
		}
		if exact < 90 {
			t.Errorf("%d values: %d of 100 fits are Gaussian", n, exact)
		}
	}
}

func TestMapsAgreeWithEachOtherAndTheDensity(t *testing.T) {
	for name, l := range laws {
		d := mustFit(t, draw(l, 1000, 3), nil).Density
		z := append(floats.Span(make([]float64, 500), -7.01, 7), -1e12, 1e12)
		z = append(z, d.z...)
		slices.Sort(z)
		x := apply(d.FromNormal, z...)
		for i, back := range apply(d.ToNormal, x...) {
			if !(math.Abs(back-z[i]) < 1e-9*(1+math.Abs(z[i]))) || i > 0 && x[i] <= x[i-1] {
				t.Fatalf("%s: noise %v gives %v, and comes back as %v", name, z[i], x[i], back)
			}
		}
		for _, noise := range []float64{-6, -2.1, -0.3, 0.7, 1.9, 6} {
			x := apply(d.FromNormal, noise-1e-6, noise, noise+1e-6)
			logs, run := apply(d.LogDensity, x...), x[2]-x[0]
			if want := distuv.UnitNormal.LogProb(noise) + math.Log(2e-6/run); math.Abs(logs[1]-want) > 1e-5 {
				t.Errorf("%s: log-density %v at noise %v, want %v", name, logs[1], noise, want)
			}
			if got, want := apply(d.Score, x[1])[0]*run, logs[2]-logs[0]; math.Abs(got-want) > 1e-9 {
				t.Errorf("%s: the score implies a rise of %v at noise %v, want %v", name, got, noise, want)
			}
		}
	}
}

func TestUnitsSignAndOrderDoNotMatter(t *testing.T) {
	for name, l := range laws {
		x := draw(l, 500, 4)
		want := mustFit(t, x, nil).Evidence - 500*math.Log(1e3)
		floats.Scale(-1e3, x)
		floats.AddConst(1e6, x)
		slices.Sort(x)
		if got := mustFit(t, x, nil).Evidence; math.Abs(got-want) > 1e-4 {
			t.Errorf("%s: evidence %v, want %v", name, got, want)
		}
	}
}

func TestWeightsTiltTheDensity(t *testing.T) {
	x := draw(twoModes{}, 4000, 5)
	weights := make([]float64, len(x))
	for i, v := range x {
		weights[i] = 1 + math.Copysign(0.5, v)
	}
	x[0], weights[0] = math.NaN(), 0
	z := apply(mustFit(t, x, weights).Density.ToNormal, 0)[0]
	if got := distuv.UnitNormal.CDF(z); math.Abs(got-0.25) > 0.02 {
		t.Errorf("the lower mode holds %.3f, want 0.25", got)
	}
}

func TestAwkwardSamples(t *testing.T) {
	for _, x := range [][]float64{nil, {1}, {2, 2, 2}, {1, math.NaN()}, {1, 2, math.Inf(1)}} {
		if _, err := Fit(x, nil); err == nil {
			t.Errorf("%v was accepted", x)
		}
	}
	normal := draw(distuv.UnitNormal, 300, 6)
	for name, x := range map[string][]float64{
		"two values": {0, 1},
		"outlier":    append([]float64{1e12}, normal...),
		"mostly 0":   append(make([]float64, 3000), normal...),
		"binary":     slices.Repeat([]float64{0, 0, 1}, 1000),
		"last bits":  slices.Repeat([]float64{1e15, 1e15, 1e15 + 1}, 100),
		"huge":       slices.Repeat([]float64{1e200, 2e200, 9e200}, 10),
	} {
		e := mustFit(t, x, nil)
		if sum := floats.Sum(apply(e.Density.LogDensity, x...)) + e.Evidence; math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Errorf("%s: the likelihood is %v", name, sum)
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	x := draw(laws["laplace"], 1000, 7)
	d, loaded := mustFit(t, x, nil).Density, new(Density)
	text, err := json.Marshal(d)
	if err == nil {
		err = json.Unmarshal(text, loaded)
	}
	if err != nil || !slices.Equal(apply(d.LogDensity, x...), apply(loaded.LogDensity, x...)) {
		t.Errorf("the loaded density differs (error %v)", err)
	}
	for _, bad := range []string{
		`{}`, `{"values":[0],"noises":[0],"slopes":[0]}`, `{"values":[0,1],"noises":[0],"slopes":[1,1]}`,
		`{"values":[1,0],"noises":[1,0],"slopes":[1,1]}`,
	} {
		if json.Unmarshal([]byte(bad), loaded) == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for name, x := range map[string][]float64{
		"normal": draw(laws["normal"], 1000, 1), "lognormal": draw(laws["lognormal"], 1000, 1),
		"million": draw(laws["laplace"], 1e6, 1),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustFit(b, x, nil)
			}
		})
	}
}

func BenchmarkThousandValues(b *testing.B) {
	x, out := draw(laws["laplace"], 1000, 1), make([]float64, 1000)
	d := mustFit(b, x, nil).Density
	for name, method := range map[string]func(out, in []float64){
		"ToNormal": d.ToNormal, "FromNormal": d.FromNormal, "LogDensity": d.LogDensity, "Score": d.Score,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				method(out, x)
			}
		})
	}
}
