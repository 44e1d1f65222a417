package mechanism

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
)

// A law is a known equation with point masses, in two standard normal parents.
type law struct {
	name     string
	variable Variable
	equation Func
	// A fit to 2,500 rows has these words in its description, and its
	// probabilities are off by no more than this on average.
	words    string
	distance float64
}

func logistic(v float64) float64 { return 1 / (1 + math.Exp(-v)) }

func logisticNoise(z float64) float64 { return math.Log(normal.CDF(z) / normal.CDF(-z)) }

func passed(v float64, cuts ...float64) (steps float64) {
	for _, cut := range cuts {
		steps += array.Indicator(v > cut)
	}
	return steps
}

// countAt returns the negative binomial count at a probability.
func countAt(p, mean, size float64) float64 {
	if mean > 100 {
		_, k := bisect(func(z float64) bool {
			return mathext.RegIncBeta(size, math.Floor(math.Exp(z/3))+1, size/(size+mean)) >= p
		})
		return math.Floor(math.Exp(k / 3))
	}
	k, mass := 0.0, math.Exp(-size*math.Log1p(mean/size))
	for upTo := mass; upTo < min(p, 1-1e-12); upTo += mass {
		mass *= mean / (mean + size) * (k + size) / (k + 1)
		k++
	}
	return k
}

func levelled(levels int) Variable {
	names := make([]string, levels)
	for k := range names {
		names[k] = "level " + strconv.Itoa(k)
	}
	return Category("y", names...)
}

func chosen(z float64, scores ...float64) float64 {
	total := floats.LogSumExp(scores)
	level, left := 0, normal.CDF(z)
	for ; level < len(scores)-1; level++ {
		left -= math.Exp(scores[level] - total)
		if left < 0 {
			break
		}
	}
	return float64(level)
}

var (
	yesOrNo = Variable{Name: "y", Type: Binary, Values: []float64{0, 1}}
	rating  = Variable{Name: "y", Type: Ordinal, Values: []float64{1, 2, 3, 4, 5}}
	tally   = Variable{Name: "y", Type: Count}
	amount  = Variable{Name: "y", Type: ZeroInflated}
	portion = Variable{Name: "y", Type: Bounded, High: 1}
)

var laws = []law{
	{"logit", yesOrNo, func(x []float64, z float64) float64 { return passed(2*x[0]-x[1]+logisticNoise(z), 0.5) }, "linear", 0.02},
	{"probit", yesOrNo, func(x []float64, z float64) float64 { return passed(1.5*x[0]-x[1]+z, 0.5) }, "linear", 0.02},
	{"curved", yesOrNo, func(x []float64, z float64) float64 { return passed(x[0]*x[0]+x[0]*x[1]+logisticNoise(z), 1) }, "interacting", 0.035},
	{"rating", rating, func(x []float64, z float64) float64 { return 1 + passed(x[0]+x[1]/2+z, -2, -0.3, 0, 1.5) }, "linear ordered probit", 0.02},
	{"spreading rating", rating, func(x []float64, z float64) float64 {
		return 1 + passed(2*x[0]+math.Exp(x[1]/2)*logisticNoise(z), -3, -1, 1, 2)
	}, "varying size", 0.03},
	{"Poisson", tally, func(x []float64, z float64) float64 { return countAt(normal.CDF(z), math.Exp(0.7+x[0]/2-x[1]/3), 1e9) }, "linear Poisson", 0.02},
	{"overdispersed", tally, func(x []float64, z float64) float64 { return countAt(normal.CDF(z), math.Exp(1+x[0]/2-x[1]/2), 0.8) }, "linear negative binomial", 0.025},
	{"large counts", tally, func(x []float64, z float64) float64 { return countAt(normal.CDF(z), math.Exp(7+x[0]/3), 5) }, "linear negative binomial", 0.025},
	{"excess zeros", tally, func(x []float64, z float64) float64 {
		never := logistic(x[1] - 0.5)
		return countAt((normal.CDF(z)-never)/(1-never), math.Exp(1.5+x[0]/2), 1e9)
	}, "or else linear Poisson", 0.03},
	{"underdispersed", tally, func(x []float64, z float64) float64 { return max(math.Round(4+x[0]+x[1]/2+0.6*z), 0) }, "linear ordered probit", 0.025},
	{"model years", tally, func(x []float64, z float64) float64 { return math.Round(1980 + 3*x[0] + 2*z) }, "linear ordered probit", 0.025},
	{"schooling", tally, func(x []float64, z float64) float64 {
		return 8 + passed(x[0]+x[1]/2+z, -2.4, -2, -1.6, -1.3, 0.3, 0.5, 0.9, 1, 2.2, 2.6)
	}, "linear ordered probit", 0.035},
	{"millions", tally, func(x []float64, z float64) float64 { return math.Floor(math.Exp(9 + 2*x[0] + 2*z)) }, "ordered probit", 0.06},
	{"category", levelled(4), func(x []float64, z float64) float64 { return chosen(z, 0, 1+x[0], 2*x[1], x[0]-x[1]-1) }, "linear multinomial", 0.03},
	{"curved category", levelled(3), func(x []float64, z float64) float64 { return chosen(z, 0, x[0]*x[0]-1, 2*x[1]) }, "additive multinomial", 0.035},
	{"amount", amount, func(x []float64, z float64) float64 {
		none := logistic(0.4 - x[1])
		if normal.CDF(z) <= none {
			return 0
		}
		return math.Exp(3 + x[0]/2 + normal.Quantile((normal.CDF(z)-none)/(1-none))/2)
	}, "0 by linear", 0.03},
	{"censored", amount, func(x []float64, z float64) float64 { return max(100*(x[0]+x[1]/2+z/2), 0) }, "linear and censored", 0.025},
	{"clipped share", portion, func(x []float64, z float64) float64 { return min(max(0.5+0.3*x[0]+0.2*z, 0), 1) }, "linear and censored", 0.025},
}

func (l law) draw(rows int, seed uint64) (child Column, parents []Column) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for _, name := range []string{"a", "b"} {
		parents = append(parents, Column{Variable{Name: name, Type: Continuous}, normal.Draw(rows, rng)})
	}
	child = Column{l.variable, make([]float64, rows)}
	l.equation.Given(dataOf(parents), rows).Generate(child.Data, [][]float64{normal.Draw(rows, rng)})
	return child, parents
}

func mustFit(tb testing.TB, child Column, parents []Column, opts Options) Mechanism {
	tb.Helper()
	m, err := Fit(tb.Context(), child, parents, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func noiseFor(m Mechanism, rows int, rng *rand.Rand) [][]float64 {
	noise := make([][]float64, m.Noises())
	for k := range noise {
		noise[k] = normal.Draw(rows, rng)
	}
	return noise
}

func logDensities(m Mechanism, child Column, parents []Column) []float64 {
	out := make([]float64, len(child.Data))
	m.Given(dataOf(parents), len(out)).LogDensity(out, child.Data)
	return out
}

func means(m Mechanism, parents [][]float64, rows int) []float64 {
	out := make([]float64, rows)
	m.Given(parents, rows).Mean(out)
	return out
}

// distanceOf estimates the total variation between a fit and the law on fresh rows.
func (l law) distanceOf(m Mechanism) (distance float64) {
	const rows = 300
	child, parents := l.draw(rows, 99)
	truth := logDensities(l.equation, child, parents)
	for i, fitted := range logDensities(m, child, parents) {
		distance += max(1-math.Exp(fitted-truth[i]), 0) / rows
	}
	return distance
}
