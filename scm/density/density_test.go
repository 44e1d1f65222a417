package density_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/scm/density"
	"github.com/causalflow/causalflow/scm/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func numbers(data *table.Table, name string) []float64 {
	return must(must(data.Column(name)).Numbers())
}

// curved has y = 100·x² plus noise, and the true log-densities.
func curved(n int, seed uint64) (*table.Table, []float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	x, y, truth := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
		given := distuv.Normal{Mu: 100 * x[i] * x[i], Sigma: 30, Src: rng}
		y[i] = given.Rand()
		truth[i] = distuv.UnitNormal.LogProb(x[i]) + given.LogProb(y[i])
	}
	return must(table.New(table.NumberColumn("x", x), table.NumberColumn("y", y))), truth
}

var small = density.Options{Spec: catalog.Spec{Layers: 2, Hidden: []int{16, 16}}, Training: flows.Options{Epochs: 60}}

var curvedModel = sync.OnceValue(func() *density.Model {
	data, _ := curved(2000, 1)
	y := numbers(data, "y")
	for i, x := range numbers(data, "x") {
		if x > 0 && i%8 == 0 {
			y[i] = math.NaN()
		}
	}
	var file bytes.Buffer
	if err := must(density.Fit(context.Background(), data.With(table.NumberColumn("y", y)), small)).Encode(&file); err != nil {
		panic(err)
	}
	return must(density.Decode(&file))
})

func TestScoresAreInTheDataUnitsAndRankTheOddRowFirst(t *testing.T) {
	data, truth := curved(2000, 2)
	if miss := stat.Mean(truth, nil) - stat.Mean(must(curvedModel().Score(t.Context(), data)).LogDensity, nil); math.Abs(miss) > 0.08 {
		t.Errorf("%v nats from the truth", miss)
	}
	odd := must(table.Read(strings.NewReader("x,y\n1,100\n0,300\n1,\n"), "odd.csv"))
	scores := must(curvedModel().Score(t.Context(), odd))
	if scores.AnomalyRank[1] != 1 || !math.IsNaN(scores.AnomalyRank[2]) || math.Abs(scores.LogDensity[2]-distuv.UnitNormal.LogProb(1)) > 0.35 {
		t.Errorf("got %+v", scores)
	}
}

func TestImputeFindsTheConditionalMean(t *testing.T) {
	data := must(table.Read(strings.NewReader("x,y\n1.50,\n-1,NA\n0,7.0\n"), "gaps.csv"))
	filled, counts, err := curvedModel().Impute(t.Context(), data, density.ImputeOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if y := numbers(filled, "y"); floats.Distance(y, []float64{225, 100, 7}, math.Inf(1)) > 15 || !slices.Equal(counts, []int{0, 2}) || must(filled.Column("x")).Text(0) != "1.50" {
		t.Errorf("got %v and the counts %v", y, counts)
	}
}

func TestLevelsCountsAndMassesKeepTheirDomainsAndProbabilities(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	group, visits, spent := make([]string, 2000), make([]float64, 2000), make([]float64, 2000)
	for i := range group {
		group[i], visits[i] = []string{"a", "a", "b", "c"}[rng.IntN(4)], distuv.Poisson{Lambda: 2, Src: rng}.Rand()
		if rng.Float64() < 0.4 {
			spent[i] = math.Exp(3 + rng.NormFloat64())
		}
	}
	data := must(table.New(table.TextColumn("group", group), table.NumberColumn("visits", visits), table.NumberColumn("spent", spent)))
	model := must(density.Fit(t.Context(), data, small))
	drawn := must(model.Sample(t.Context(), 4000, rng))
	zeros := float64(floats.Count(func(x float64) bool { return x == 0 }, numbers(drawn, "spent"))) / 4000
	strays := floats.Count(func(x float64) bool { return x < 0 || x != math.Round(x) }, numbers(drawn, "visits"))
	if _, levels := must(drawn.Column("group")).Categories(); math.Abs(zeros-0.6) > 0.05 || strays > 0 || floats.Min(numbers(drawn, "spent")) < 0 || len(levels) != 3 {
		t.Errorf("%v zeros, %d stray counts and the levels %v", zeros, strays, levels)
	}
	got := must(model.Score(t.Context(), must(table.Read(strings.NewReader("group,visits,spent\na,2,0\n"), "one.csv")))).LogDensity[0]
	if want := math.Log(0.5*0.6) + (distuv.Poisson{Lambda: 2}).LogProb(2); math.Abs(got-want) > 0.25 {
		t.Errorf("the log-probability is %v, want %v", got, want)
	}
}
