package mechanism

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/normal"
)

// A trial is a known equation of two correlated numbers and a category of three levels.
type trial struct {
	name   string
	child  Variable
	family Family
	f      func(a, b, level, z float64) float64
	// The fit's description must hold this, and its counterfactuals be this
	// close, in standard deviations.
	words string
	error float64
}

var (
	anyNumber = Variable{Name: "y", Type: Continuous}
	anAmount  = Variable{Name: "y", Type: Positive}
	aPercent  = Variable{Name: "y", Type: Bounded, High: 100}
)

func skewedNoise(z float64) float64 { return -math.Log(normal.CDF(-z)) }

var trials = []trial{
	{"linear", anyNumber, Auto, func(a, b, level, z float64) float64 { return a - b + level + z }, "linear with normal noise", 0.04},
	{"linear amount", anAmount, Auto, func(a, b, _, z float64) float64 { return 12 + 2*a + b + z }, "linear with normal noise", 0.03},
	{"interacting", anyNumber, Auto, func(a, b, level, z float64) float64 { return level*a + math.Sin(2*b) + z/2 }, "interacting", 0.05},
	{"skewed", anyNumber, Auto, func(a, b, _, z float64) float64 { return b + math.Exp(a/3)*skewedNoise(z) }, "learned noise of varying size", 0.05},
	{"multiplicative", anAmount, Auto, func(a, b, _, z float64) float64 { return 1e4 * math.Exp(a/2+b/3+z/3) }, "on the log scale", 0.04},
	{"share", aPercent, Auto, func(a, b, _, z float64) float64 { return 100 / (1 + math.Exp(a+b+z)) }, "on the logit scale", 0.04},
	{"warped", anyNumber, Auto, func(a, b, _, z float64) float64 { return math.Asinh(3 * (a + b + z/2)) }, "on a learned scale", 0.04},
	{"saturating", anyNumber, Auto, func(a, b, level, z float64) float64 { return 4*math.Tanh(2*a-b+level) + z/2 }, "single-index", 0.04},
	{"shifting modes", anyNumber, Auto, func(a, b, _, z float64) float64 { return b + z/3 + math.Tanh(5*(z+a)) }, "neural nsf", 0.2},
	{"linear family", anAmount, Linear, func(a, b, _, z float64) float64 { return 12 + 2*a + b + z }, "linear with normal noise", 0.03},
	{"maf family", anAmount, MAF, func(a, b, _, z float64) float64 { return 20 + a*b + math.Exp(a/3)*z }, "neural maf", 0.2},
	{"sos family", anyNumber, "sos", func(a, b, _, z float64) float64 { return a*b + z }, "neural sos", 0.2},
}

func (c trial) sample(rows int, seed uint64) (child Column, parents []Column, noise []float64) {
	rng := rand.New(rand.NewPCG(seed, 9))
	child = Column{Variable: c.child}
	parents = []Column{{Variable: Variable{Name: "a", Type: Continuous}}, {Variable: Variable{Name: "b", Type: Continuous}}, {Variable: Category("g", "p", "q", "r")}}
	for range rows {
		a := rng.NormFloat64()
		row := []float64{a, 0.4*a + rng.NormFloat64(), float64(rng.IntN(3))}
		for j, v := range row {
			parents[j].Data = append(parents[j].Data, v)
		}
		noise = append(noise, rng.NormFloat64())
		child.Data = append(child.Data, c.f(row[0], row[1], row[2], noise[len(noise)-1]))
	}
	return child, parents, noise
}

func fitted(t testing.TB, child Column, parents []Column, opts Options) Mechanism {
	t.Helper()
	m, err := Fit(t.Context(), child, parents, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func variablesIn(columns []Column) (variables []Variable) {
	for _, column := range columns {
		variables = append(variables, column.Variable)
	}
	return variables
}

// counterfactualError sets a to 0.5 in fresh rows.
func (c trial) counterfactualError(m Mechanism) float64 {
	const rows = 400
	child, parents, truth := c.sample(rows, 2)
	data, noise, got := dataOf(parents), [][]float64{make([]float64, rows)}, make([]float64, rows)
	m.Given(data, rows).Abduct(noise, child.Data)
	data[0] = slices.Repeat([]float64{0.5}, rows)
	m.Given(data, rows).Generate(got, noise)
	for i, z := range truth {
		truth[i] = c.f(0.5, data[1][i], data[2][i], z)
	}
	return floats.Distance(got, truth, 2) / math.Sqrt(rows) / stat.StdDev(child.Data, nil)
}

func TestFitsRecoverKnownEquations(t *testing.T) {
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			child, parents, _ := c.sample(1500, 1)
			m := fitted(t, child, parents, Options{Family: c.family})
			if e := c.counterfactualError(m); !strings.Contains(m.String(), c.words) || !(e < c.error) {
				t.Errorf("%q has an error of %.3f; want %q and under %g", m, e, c.words, c.error)
			}
			checkIsAFlow(t, m)
			checkStaysInDomain(t, m, c.child)
			loaded := checkSurvivesSaving(t, m, child, parents)
			if e := c.counterfactualError(loaded.Redraw(rand.New(rand.NewPCG(1, 1)))); !(e < 2.5*c.error) || e == c.counterfactualError(m) {
				t.Errorf("a redraw has an error of %.3f", e)
			}
			child, parents, _ = c.sample(1500, 3)
			if e := c.counterfactualError(fitted(t, child, parents, Options{Like: loaded})); !(e < 1.5*c.error) {
				t.Errorf("a refit has an error of %.3f", e)
			}
		})
	}
}

// checkIsAFlow compares Abduct, LogDensity and Mean with what Generate implies.
func checkIsAFlow(t *testing.T, m Mechanism) {
	t.Helper()
	const rows, step = 901, 1e-6
	at := func(v float64) []float64 { return slices.Repeat([]float64{v}, rows) }
	c, z := m.Given([][]float64{at(0.7), at(-0.2), at(1)}, rows), floats.Span(at(0), -4.5, 4.5)
	x, beside, back, logDensity, means, mean := at(0), at(step), at(0), at(0), at(0), 0.0
	floats.Add(beside, z)
	c.Generate(x, [][]float64{z})
	c.Generate(beside, [][]float64{slices.Clone(beside)})
	c.Abduct([][]float64{back}, x)
	c.LogDensity(logDensity, x)
	for i := range z {
		want := normal.LogPDF(z[i]) - math.Log((beside[i]-x[i])/step)
		if !(math.Abs(back[i]-z[i]) < 1e-6 && math.Abs(logDensity[i]-want) < 0.01) {
			t.Fatalf("noise %g comes back as %g, with log-density %g; want %g", z[i], back[i], logDensity[i], want)
		}
		mean += x[i] * math.Exp(normal.LogPDF(z[i])) * (z[1] - z[0])
	}
	c.Mean(means)
	if math.Abs(means[0]-mean) > 0.002*(x[rows-1]-x[0]) {
		t.Errorf("mean %g, want %g", means[0], mean)
	}
}

func checkStaysInDomain(t *testing.T, m Mechanism, child Variable) {
	t.Helper()
	far := [][]float64{{1e3, -1e3, 1e12, -1e12, 0, 0}, {1e3, 1e3, -1e12, -1e12, 0, 0}, {0, 1, 2, 0, 1, 2}}
	x := make([]float64, 6)
	m.Given(far, len(x)).Generate(x, [][]float64{{1, -1, 1, -1, 40, -40}})
	for _, v := range x {
		if !child.Allows(v) || math.IsInf(v, 0) {
			t.Errorf("far from the data it gives %v", x)
		}
	}
}

func checkSurvivesSaving(t *testing.T, m Mechanism, child Column, parents []Column) Mechanism {
	t.Helper()
	text, err := Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Unmarshal(text, child.Variable, variablesIn(parents))
	if err != nil {
		t.Fatal(err)
	}
	again, _ := Marshal(loaded)
	rows := subset{child, parents}
	if !bytes.Equal(text, again) || !slices.Equal(rows.logDensities(m), rows.logDensities(loaded)) {
		t.Error("saving and loading changed the equation")
	}
	return loaded
}

func TestRedrawsCoverTheTruth(t *testing.T) {
	const samples, draws = 60, 40
	c := trial{child: anyNumber, f: func(a, b, _, z float64) float64 { return math.Sin(a) + b + math.Exp(b/3)*z/2 }}
	rng, squares := rand.New(rand.NewPCG(1, 2)), 0.0
	effect := func(m Mechanism) float64 {
		means := make([]float64, 2)
		m.Given([][]float64{{-1, 1}, {0, 0}, {0, 0}}, 2).Mean(means)
		return means[1] - means[0]
	}
	for seed := range uint64(samples) {
		child, parents, _ := c.sample(400, seed)
		m, effects := fitted(t, child, parents, Options{Family: Smooth}), make([]float64, draws)
		for k := range effects {
			effects[k] = effect(m.Redraw(rng))
		}
		squares += math.Pow(effect(m)-2*math.Sin(1), 2) / stat.Variance(effects, nil) / samples
	}
	if squares < 0.5 || squares > 1.6 {
		t.Errorf("squared errors are %.2f times the redraws' variance", squares)
	}
}

func TestAwkwardTablesStillFit(t *testing.T) {
	for name, c := range map[string]struct {
		rows  int
		spoil func(y, a, b []float64, i int)
	}{
		"four rows":        {4, func(_, _, _ []float64, _ int) {}},
		"fifteen rows":     {15, func(_, _, _ []float64, _ int) {}},
		"no noise":         {300, func(y, a, b []float64, i int) { y[i] = a[i] + b[i] }},
		"no noise, curved": {300, func(y, a, b []float64, i int) { y[i] = a[i] * math.Exp(b[i]) }},
		"constant parent":  {300, func(_, _, b []float64, i int) { b[i] = 7 }},
		"twin parents":     {300, func(_, a, b []float64, i int) { b[i] = 2 * a[i] }},
		"rounded":          {600, func(y, a, _ []float64, i int) { y[i], a[i] = math.Round(y[i]), math.Round(a[i]) }},
		"mostly one value": {600, func(y, _, b []float64, i int) { y[i], b[i] = max(y[i], 1), max(b[i], 1.5) }},
		"one wild value":   {300, func(y, a, _ []float64, _ int) { y[0], a[1] = 1e9, -1e9 }},
		"tiny and huge":    {300, func(y, a, b []float64, i int) { y[i], a[i], b[i] = y[i]*1e-30, a[i]*1e30, b[i]+1e12 }},
	} {
		t.Run(name, func(t *testing.T) {
			child, parents, _ := trials[0].sample(c.rows, 4)
			for i := range c.rows {
				c.spoil(child.Data, parents[0].Data, parents[1].Data, i)
			}
			m := checkSurvivesSaving(t, fitted(t, child, parents, Options{}), child, parents)
			rows, noise, back := m.Given(dataOf(parents), c.rows), [][]float64{make([]float64, c.rows)}, make([]float64, c.rows)
			rows.Abduct(noise, child.Data)
			rows.Generate(back, noise)
			if gap := floats.Distance(back, child.Data, 2); !(gap < 1e-6*stat.StdDev(child.Data, nil)) {
				t.Errorf("%q gives the rows back %g away", m, gap)
			}
		})
	}
}

func TestOutliersDoNotMoveTheFit(t *testing.T) {
	c := trials[2]
	child, parents, _ := c.sample(1000, 5)
	for i := range 5 {
		child.Data[i] = 999
	}
	if m := fitted(t, child, parents, Options{}); c.counterfactualError(m) > 2*c.error {
		t.Errorf("%q has an error of %.3f", m, c.counterfactualError(m))
	}
}

func TestAWildRowGetsTheUsualEffect(t *testing.T) {
	for _, c := range trials[:2] {
		child, parents, _ := c.sample(300, 7)
		child.Data[0] = 1e6
		m, data, noise, after := fitted(t, child, parents, Options{}), dataOf(parents), [][]float64{make([]float64, 300)}, make([]float64, 300)
		m.Given(data, 300).Abduct(noise, child.Data)
		floats.AddConst(1, data[0])
		m.Given(data, 300).Generate(after, noise)
		floats.Sub(after, child.Data)
		if want := c.f(1, 0, 0, 0) - c.f(0, 0, 0, 0); math.Abs(after[0]-want) > 0.3 || math.Abs(stat.Mean(after, nil)-want) > 0.3 {
			t.Errorf("%q moves the row by %g and the mean by %g, want %g", m, after[0], stat.Mean(after, nil), want)
		}
	}
}

func TestASpikeDoesNotSpoilTheOtherRows(t *testing.T) {
	// A third of the rows are exactly 1, in the middle of the range.
	c := trial{child: anyNumber, f: func(a, _, _, z float64) float64 { return min(3*a+z, 1) + max(3*a+z-5, 0) }}
	child, parents, _ := c.sample(1500, 6)
	m, means := fitted(t, child, parents, Options{Family: Smooth}), make([]float64, 3)
	m.Given([][]float64{{-1.5, -1, 1}, {0, 0, 0}, {0, 0, 0}}, 3).Mean(means)
	if floats.Distance(means, []float64{-4.5, -3, 1}, math.Inf(1)) > 0.25 {
		t.Errorf("%q has the means %v", m, means)
	}
}

func TestFitRefusesBadColumns(t *testing.T) {
	column := func(data ...float64) Column { return Column{anyNumber, data} }
	good := column(1, 2, 4, 8)
	for want, c := range map[string]struct {
		child, parent Column
		weights       []float64
	}{
		"same value":    {column(3, 3, 3, 3), good, nil},
		"in row 2":      {good, column(1, math.NaN(), 3, 4), nil},
		"in row 4":      {good, Column{Category("g", "p", "q", "r"), []float64{0, 1, 2, 3}}, nil},
		"has 3":         {good, column(1, 2, 3), nil},
		"finite weight": {good, good, []float64{1, 1, -1, 1}},
		"too few rows":  {good, good, []float64{1, 0, 0, 1}},
	} {
		if _, err := Fit(t.Context(), c.child, []Column{c.parent}, Options{Weights: c.weights}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := ParseFamily("smoth"); err == nil || !strings.Contains(err.Error(), `"smooth"`) {
		t.Errorf("got %v", err)
	}
}

func FuzzUnmarshalContinuous(f *testing.F) {
	_, parents, _ := trials[0].sample(3, 1)
	for _, c := range []trial{trials[2], trials[5], trials[6], trials[7], trials[10]} {
		child, columns, _ := c.sample(200, 1)
		text, _ := Marshal(fitted(f, child, columns, Options{Family: c.family}))
		f.Add(text)
	}
	f.Fuzz(func(_ *testing.T, text []byte) {
		m, err := Unmarshal(text, anyNumber, variablesIn(parents))
		if err != nil || m.Noises() != 1 {
			return
		}
		c, x := m.Redraw(rand.New(rand.NewPCG(1, 1))).Given(dataOf(parents), 3), make([]float64, 3)
		c.Mean(x)
		c.LogDensity(make([]float64, 3), x)
		_ = m.String()
	})
}

func BenchmarkFitContinuous(b *testing.B) {
	for _, c := range trials {
		child, parents, _ := c.sample(2500, 1)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				fitted(b, child, parents, Options{Family: c.family})
			}
		})
	}
}

func BenchmarkCounterfactualRow(b *testing.B) {
	const rows = 4096
	for _, c := range trials {
		child, parents, _ := c.sample(rows, 1)
		m, data := fitted(b, child, parents, Options{Family: c.family}), dataOf(parents)
		noise, x := [][]float64{make([]float64, rows)}, make([]float64, rows)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				m.Given(data, rows).Abduct(noise, child.Data)
				m.Given(data, rows).Generate(x, noise)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
