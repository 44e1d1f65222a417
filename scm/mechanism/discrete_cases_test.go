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
	"github.com/causalflow/causalflow/internal/normal"
)

func lawNamed(name string) law {
	return laws[slices.IndexFunc(laws, func(l law) bool { return l.name == name })]
}

func TestRootsKeepTheirFrequencies(t *testing.T) {
	for _, name := range []string{"logit", "rating", "Poisson", "excess zeros", "schooling", "category", "censored", "clipped share"} {
		child, _ := lawNamed(name).draw(2000, 1)
		m, first := mustFit(t, child, nil, Options{}), slices.Min(child.Data)
		got, want := math.Exp(logDensities(m, Column{Data: []float64{first}}, nil)[0]), rowsAt(child.Data, nil, first)/2000
		mean, sd := stat.MeanStdDev(child.Data, nil)
		if math.Abs(got-want) > 0.015 || math.Abs(means(m, nil, 1)[0]-mean) > 0.02*sd {
			t.Errorf("%s: %g has the chance %.3f, want %.3f; the mean is %g, want %g", name, first, got, want, means(m, nil, 1)[0], mean)
		}
	}
}

func TestPerfectSeparationIsShrunk(t *testing.T) {
	group := Column{Variable{Name: "group", Type: Binary, Values: indices(2)}, make([]float64, 100)}
	for _, v := range []Variable{yesOrNo, {Type: Ordinal, Values: indices(3)}, tally, levelled(3)} {
		child := Column{v, make([]float64, 100)}
		for i := 50; i < 100; i++ {
			group.Data[i], child.Data[i] = 1, float64(1+i%2*array.Count(v.Type != Binary))
		}
		m := mustFit(t, child, []Column{group}, Options{})
		if other := -math.Expm1(logDensities(m, child, []Column{group})[0]); other < 0.001 || other > 0.04 {
			t.Errorf("%s: fifty zeros out of fifty leave the chance %g of anything else", v.Type, other)
		}
	}
}

// The spread of redrawn means should be that of the means fitted to fresh samples.
func TestRedrawMatchesTheSamplingError(t *testing.T) {
	at, rng := [][]float64{{0.7}, {-0.5}}, rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"logit", "rating", "overdispersed", "category", "censored"} {
		var fitted, redrawn []float64
		for seed := range uint64(40) {
			child, parents := lawNamed(name).draw(300, seed)
			m := mustFit(t, child, parents, Options{Family: Linear})
			fitted = append(fitted, means(m, at, 1)[0])
			for range 4 {
				redrawn = append(redrawn, means(m.Redraw(rng), at, 1)[0]-fitted[seed])
			}
		}
		ratio := stat.StdDev(redrawn, nil) / stat.StdDev(fitted, nil)
		if ratio < 0.7 || ratio > 1.4 {
			t.Errorf("%s: the redraws spread %.2f times as far as the fits", name, ratio)
		}
	}
}

func TestWeightsCountRows(t *testing.T) {
	for _, name := range []string{"logit", "rating", "overdispersed", "category", "censored"} {
		child, parents := lawNamed(name).draw(400, 1)
		var rows []int
		weights := make([]float64, 400)
		for i, x := range child.Data {
			weights[i] = float64(i%2 + array.Count(x > 0))
			rows = append(rows, slices.Repeat([]int{i}, int(weights[i]))...)
		}
		repeated := rowsOf(rows, child, parents)
		got := means(mustFit(t, child, parents, Options{Weights: weights, Family: Linear}), dataOf(parents), 400)
		want := means(mustFit(t, repeated.child, repeated.parents, Options{Family: Linear}), dataOf(parents), 400)
		if miss := floats.Distance(got, want, 2) / 20; miss > 0.02*stat.StdDev(child.Data, nil) {
			t.Errorf("%s: weights and repeated rows differ by %g", name, miss)
		}
	}
}

func TestFamiliesOfADiscreteVariable(t *testing.T) {
	child, parents := lawNamed("curved").draw(1000, 1)
	for family, want := range map[Family]string{Linear: "linear", NSF: "takes no network"} {
		if m := mustFit(t, child, parents, Options{Family: family}); !strings.Contains(m.String(), want) {
			t.Errorf("the family %s gives %q", family, m)
		}
	}
}

func TestEvidenceFavoursTheTrueParents(t *testing.T) {
	for _, name := range []string{"logit", "rating", "Poisson", "excess zeros", "category"} {
		child, parents := lawNamed(name).draw(1000, 1)
		_, idle := lawNamed(name).draw(1000, 2)
		evidence := func(parents ...Column) float64 {
			return mustFit(t, child, parents, Options{}).(interface{ Evidence() float64 }).Evidence()
		}
		none, one, both := evidence(), evidence(parents[0]), evidence(parents...)
		if !(none+10 < one && one+10 < both && evidence(idle[0]) < none+1 && evidence(parents[0], parents[1], idle[0]) < both+1) {
			t.Errorf("%s: the evidence is %.1f, %.1f and %.1f with no, one and both parents, and %.1f with an idle one", name, none, one, both, evidence(idle[0]))
		}
	}
}

func TestARefitMayLackALevel(t *testing.T) {
	for _, name := range []string{"logit", "rating", "category", "schooling", "amount", "clipped share"} {
		child, parents := lawNamed(name).draw(500, 1)
		var rows []int
		for i, x := range child.Data {
			if x != slices.Min(child.Data) {
				rows = append(rows, i)
			}
		}
		fold := rowsOf(rows, child, parents)
		m := mustFit(t, fold.child, fold.parents, Options{Like: mustFit(t, child, parents, Options{})})
		if sum := floats.Sum(logDensities(m, child, parents)); math.IsNaN(sum * 0) {
			t.Errorf("%s: the rows have the log-density %g", name, sum)
		}
	}
}

func TestOneStrayZeroDoesNotHurt(t *testing.T) {
	l := law{variable: amount, equation: func(x []float64, z float64) float64 { return math.Exp(3 + x[0]/2 + z/4) }}
	child, parents := l.draw(1000, 1)
	child.Data[0] = 0
	m, noise, x := mustFit(t, child, parents, Options{}), [][]float64{make([]float64, 1000)}, make([]float64, 1000)
	m.Given(dataOf(parents), 1000).Abduct(noise, child.Data)
	floats.AddConst(1, parents[0].Data)
	m.Given(dataOf(parents), 1000).Generate(x, noise)
	if miss := floats.Distance(x, floats.ScaleTo(make([]float64, 1000), math.Exp(0.5), child.Data), 1) / floats.Sum(x); x[0] != 0 || miss > 0.02 {
		t.Errorf("under %q the zero became %g, and the rest are off by %.3f", m, x[0], miss)
	}
}

// The posterior of Gumbel-max is checked by rejection: among the prior's draws, those that give the fact.
func TestACategoryHasTheGumbelMaxCounterfactual(t *testing.T) {
	const rows = 30_000
	child, parents := lawNamed("category").draw(1000, 1)
	m, rng := mustFit(t, child, parents, Options{}), rand.New(rand.NewPCG(1, 1))
	at := func(a, b float64) Conditional {
		return m.Given([][]float64{slices.Repeat([]float64{a}, rows), slices.Repeat([]float64{b}, rows)}, rows)
	}
	noise, fact, kept, drawn := noiseFor(m, rows, rng), make([]float64, rows), make([]float64, rows), make([]float64, rows)
	at(1, 0).Generate(fact, noise)
	at(-1, 0.3).Generate(kept, noise)
	at(1, 0).Abduct(noise, slices.Repeat([]float64{1}, rows))
	at(-1, 0.3).Generate(drawn, noise)
	for i := range fact {
		fact[i] = array.Indicator(fact[i] == 1)
	}
	for _, level := range child.Values {
		if got, want := rowsAt(drawn, nil, level)/rows, rowsAt(kept, fact, level)/floats.Sum(fact); math.Abs(got-want) > 0.015 {
			t.Errorf("level %g has the chance %.3f, want %.3f", level, got, want)
		}
	}
}

// towns returns 300 towns, many seen once or never, and the one of six regions that each lies in.
func towns(rows int, seed uint64) (town, region Column) {
	rng := rand.New(rand.NewPCG(seed, 1))
	town, region = Column{levelled(300), make([]float64, rows)}, Column{levelled(6), make([]float64, rows)}
	for i := range rows {
		town.Data[i] = math.Floor(math.Pow(301, rng.Float64())) - 1
		region.Data[i] = math.Mod(town.Data[i], 6)
	}
	return town, region
}

func TestThreeHundredLevelsAsAChild(t *testing.T) {
	town, region := towns(2500, 1)
	root, m := mustFit(t, town, nil, Options{}), mustFit(t, town, []Column{region}, Options{})
	town, region = towns(1000, 2)
	gain := stat.Mean(logDensities(m, town, []Column{region}), nil) - stat.Mean(logDensities(root, town, nil), nil)
	if !(gain > 1.3) {
		t.Errorf("the region adds %.2f to a fresh row's log-probability, of a possible 1.75", gain)
	}
	idle := Column{Variable{Name: "idle", Type: Continuous}, normal.Draw(1000, rand.New(rand.NewPCG(1, 1)))}
	m = mustFit(t, town, []Column{region, idle}, Options{})
	checkSaving(t, mustFit(t, town, []Column{region, idle}, Options{Like: m}), town, []Column{region, idle})
}

func TestThreeHundredLevelsAsAParent(t *testing.T) {
	town, _ := towns(2500, 1)
	rng := rand.New(rand.NewPCG(2, 2))
	effects, child := normal.Draw(300, rng), Column{yesOrNo, make([]float64, 2500)}
	for i, level := range town.Data {
		child.Data[i] = array.Indicator(rng.Float64() < logistic(effects[int(level)]))
	}
	chances := means(mustFit(t, child, []Column{town}, Options{}), [][]float64{town.Values}, 300)
	for level, chance := range chances {
		rows := rowsAt(town.Data, nil, float64(level))
		if rows == 1 && math.Abs(chance-0.5) > 0.2 || rows > 100 && math.Abs(chance-logistic(effects[level])) > 0.12 {
			t.Errorf("a town with %g rows has the chance %.2f; the truth is %.2f", rows, chance, logistic(effects[level]))
		}
	}
}

func TestReorderingLevelsChangesNothing(t *testing.T) {
	town, region := towns(600, 1)
	rng := rand.New(rand.NewPCG(1, 1))
	renamed, names := Column{town.Variable, make([]float64, 600)}, rng.Perm(300)
	for i, level := range town.Data {
		renamed.Data[i] = float64(names[int(level)])
	}
	counterfactual := func(child Column) []float64 {
		m, x := mustFit(t, child, []Column{region}, Options{}), make([]float64, 600)
		noise := noiseFor(m, 600, rand.New(rand.NewPCG(2, 2)))
		m.Given([][]float64{region.Data}, 600).Abduct(noise, child.Data)
		m.Given([][]float64{make([]float64, 600)}, 600).Generate(x, noise)
		return x
	}
	got := counterfactual(renamed)
	for i, level := range counterfactual(town) {
		if seen := slices.Contains(town.Data, level); seen && got[i] != float64(names[int(level)]) {
			t.Fatalf("row %d becomes another town once they are renamed", i)
		}
	}
}

func FuzzUnmarshalPointMasses(f *testing.F) {
	var variables []Variable
	for k, name := range []string{"logit", "spreading rating", "excess zeros", "schooling", "category", "amount", "clipped share"} {
		child, parents := lawNamed(name).draw(300, 1)
		data, err := Marshal(mustFit(f, child, parents, Options{}))
		if err != nil {
			f.Fatal(err)
		}
		variables = append(variables, child.Variable)
		f.Add(data, uint8(k))
	}
	f.Fuzz(func(t *testing.T, data []byte, k uint8) {
		child, parent := variables[int(k)%len(variables)], Variable{Type: Continuous}
		m, err := Unmarshal(data, child, []Variable{parent, parent})
		if err != nil {
			return
		}
		rng, x := rand.New(rand.NewPCG(1, 1)), make([]float64, 2)
		given, noise := m.Redraw(rng).Given([][]float64{{0, 1e9}, {1, -3}}, 2), noiseFor(m, 2, rng)
		given.Generate(x, noise)
		if child.Values != nil && !child.Allows(x[0]) {
			t.Errorf("%q drew %g", m, x[0])
		}
		given.Abduct(noise, x)
		given.LogDensity(noise[0], x)
		given.Mean(x)
	})
}

func BenchmarkThreeHundredLevels(b *testing.B) {
	town, region := towns(2500, 1)
	for b.Loop() {
		mustFit(b, town, []Column{region}, Options{})
	}
}
