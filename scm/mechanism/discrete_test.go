package mechanism

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
)

func TestLawsWithPointMasses(t *testing.T) {
	for _, l := range laws {
		t.Run(l.name, func(t *testing.T) {
			child, parents := l.draw(2500, 1)
			m := mustFit(t, child, parents, Options{})
			distance := l.distanceOf(m)
			t.Logf("%.4f %s", distance, m)
			if distance > l.distance || !strings.Contains(m.String(), l.words) {
				t.Errorf("the fit %q is off by %.3f; want %q within %g", m, distance, l.words, l.distance)
			}
			checkAbduction(t, m, child, parents)
			checkDomain(t, m, child)
			checkMean(t, m)
			checkSaving(t, m, child, parents)
			child, parents = l.draw(2500, 2)
			if distance := l.distanceOf(mustFit(t, child, parents, Options{Like: m})); distance > 1.5*l.distance {
				t.Errorf("a refit is off by %.3f", distance)
			}
		})
	}
}

// checkAbduction wants the values back from their noise, also under parents and
// priors far in the tails, and the noise of the fit's own draws standard normal.
func checkAbduction(t *testing.T, m Mechanism, child Column, parents []Column) {
	t.Helper()
	rows, rng := len(child.Data), rand.New(rand.NewPCG(3, 3))
	back, tolerance := make([]float64, rows), 0.0
	if child.Type == ZeroInflated || child.Type == Bounded {
		tolerance = 1e-5
	}
	for _, stretch := range []float64{1, -3, 30} {
		moved := [][]float64{floats.ScaleTo(make([]float64, rows), stretch, parents[0].Data), parents[1].Data}
		given, noise := m.Given(moved, rows), noiseFor(m, rows, rng)
		for _, prior := range noise {
			floats.Scale(stretch, prior)
		}
		given.Abduct(noise, child.Data)
		given.Generate(back, noise)
		for i, x := range child.Data {
			if !(math.Abs(back[i]-x) <= tolerance*x) && (tolerance == 0 || stretch < 30 || x == 0) {
				t.Fatalf("at parents %g and %g, %g came back as %g", moved[0][i], moved[1][i], x, back[i])
			}
		}
	}
	given, noise := m.Given(dataOf(parents), rows), noiseFor(m, rows, rng)
	given.Generate(back, noiseFor(m, rows, rng))
	given.Abduct(noise, back)
	for k, z := range noise {
		mean, sd := stat.MeanStdDev(z, nil)
		if tie := stat.Correlation(z, parents[0].Data, nil); max(math.Abs(mean), math.Abs(sd-1), math.Abs(tie)) > 0.07 {
			t.Errorf("noise %d has mean %.2f, deviation %.2f and correlation %.2f with a parent", k, mean, sd, tie)
		}
	}
}

func checkDomain(t *testing.T, m Mechanism, child Column) {
	t.Helper()
	const rows = 50
	rng, x := rand.New(rand.NewPCG(4, 4)), make([]float64, rows)
	for _, shift := range []float64{-1e300, -1e9, -40, 40, 1e9, 1e300} {
		parents := [][]float64{slices.Repeat([]float64{shift}, rows), make([]float64, rows)}
		m.Redraw(rng).Given(parents, rows).Generate(x, noiseFor(m, rows, rng))
		for i, mean := range means(m, parents, rows) {
			if !child.Allows(x[i]) || math.IsNaN(x[i]*0+mean*0) {
				t.Fatalf("a parent of %g gives the draw %g and the mean %g", shift, x[i], mean)
			}
		}
	}
}

func checkMean(t *testing.T, m Mechanism) {
	t.Helper()
	const rows = 20_000
	parents, x := [][]float64{slices.Repeat([]float64{0.8}, rows), make([]float64, rows)}, make([]float64, rows)
	m.Given(parents, rows).Generate(x, noiseFor(m, rows, rand.New(rand.NewPCG(5, 5))))
	want, sd := stat.MeanStdDev(x, nil)
	if got := means(m, [][]float64{{0.8}, {0}}, 1)[0]; math.Abs(got-want) > 4*sd/math.Sqrt(rows) {
		t.Errorf("the mean is %g, but that of the draws is %g", got, want)
	}
}

func checkSaving(t *testing.T, m Mechanism, child Column, parents []Column) {
	t.Helper()
	data, err := Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Unmarshal(data, child.Variable, []Variable{parents[0].Variable, parents[1].Variable})
	if err != nil {
		t.Fatal(err)
	}
	drawn := func(m Mechanism) []float64 {
		return logDensities(m.Redraw(rand.New(rand.NewPCG(6, 6))), child, parents)
	}
	if loaded.String() != m.String() || !slices.Equal(drawn(loaded), drawn(m)) {
		t.Errorf("%q was loaded as another equation, %q", m, loaded)
	}
	if _, err := Unmarshal(data, Variable{Type: Continuous}, []Variable{parents[0].Variable, parents[1].Variable}); err == nil {
		t.Error("it was loaded for a continuous variable")
	}
}

func BenchmarkLawsWithPointMasses(b *testing.B) {
	const rows, copies = 2500, 128
	for _, l := range laws {
		child, parents := l.draw(rows, 1)
		b.Run(l.name+"/fit", func(b *testing.B) {
			for b.Loop() {
				mustFit(b, child, parents, Options{})
			}
		})
		b.Run(l.name+"/counterfactual", func(b *testing.B) {
			m, units := mustFit(b, child, parents, Options{}), make([]int, 32*copies)
			for i := range units {
				units[i] = i / copies
			}
			facts, x := [][]float64{array.Pick(parents[0].Data, units), array.Pick(parents[1].Data, units)}, array.Pick(child.Data, units)
			prior, noise := noiseFor(m, len(x), rand.New(rand.NewPCG(1, 1))), noiseFor(m, len(x), rand.New(rand.NewPCG(1, 1)))
			for b.Loop() {
				for k := range noise {
					copy(noise[k], prior[k])
				}
				m.Given(facts, len(x)).Abduct(noise, x)
				m.Given(facts, len(x)).Generate(x, noise)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(x)), "ns/value")
		})
	}
}
