package mechanism

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/scm/table"
)

func drawn(n int, draw func() float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func TestInferredTypes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	poisson := func(mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() }
	for _, c := range []struct {
		name string
		want Type
		draw func() float64
	}{
		{"normal", Continuous, rng.NormFloat64},
		{"amount", Positive, func() float64 { return math.Exp(rng.NormFloat64()) }},
		{"pounds", Positive, func() float64 { return math.Round(3000 + 500*rng.NormFloat64()) }},
		{"share", Bounded, rng.Float64},
		{"percent", Bounded, func() float64 { return 100 * math.Sqrt(rng.Float64()) }},
		{"spending", ZeroInflated, func() float64 { return math.Round(max(0, 900*rng.NormFloat64())) }},
		{"top-coded", Bounded, func() float64 { return min(500*math.Exp(rng.NormFloat64()), 2000) }},
		{"visits", Count, func() float64 { return poisson(1.5) }},
		{"calls", Count, func() float64 { return poisson(20) }},
		{"overdispersed", Count, func() float64 { return poisson(15 * rng.ExpFloat64()) }},
		{"coded 1/2", Binary, func() float64 { return float64(1 + rng.IntN(2)) }},
		{"rating", Ordinal, func() float64 { return float64(1 + rng.IntN(5)) }},
		{"rating from 0", Ordinal, func() float64 { return float64(rng.IntN(11)) }},
	} {
		got, err := Infer(table.NumberColumn(c.name, drawn(1000, c.draw)))
		if err != nil || got.Type != c.want || got.Validate() != nil {
			t.Errorf("%s: got %+v, %v; want %s", c.name, got.Variable, err, c.want)
		}
	}
}

func TestColumnsThatAreNoVariables(t *testing.T) {
	if _, err := Infer(table.NumberColumn("k", []float64{3, math.NaN(), 3})); !errors.Is(err, ErrEmpty) {
		t.Errorf("one value and a gap gave %v", err)
	}
	if _, err := Infer(table.NumberColumn("k", []float64{3, 3, 3})); !errors.Is(err, ErrConstant) {
		t.Errorf("a constant gave %v", err)
	}
	var ids []string
	for i := range 50 {
		ids = append(ids, "user-"+strconv.Itoa(i))
	}
	if _, err := Infer(table.TextColumn("id", ids)); !errors.Is(err, ErrFreeText) {
		t.Errorf("ids gave %v", err)
	}
}

func TestDeclare(t *testing.T) {
	sizes := table.TextColumn("size", []string{"M", "S", "L", "M"})
	got, err := Declare(sizes, "ordinal:S, M, L")
	if err != nil || !slices.Equal(got.Data, []float64{1, 0, 2, 1}) {
		t.Errorf("got %v, %v", got, err)
	}
	scores := table.NumberColumn("score", []float64{1, 4, 12})
	for _, c := range []struct {
		column   *table.Column
		declared Type
		want     string
	}{
		{sizes, "ordinal", "give the order"},
		{sizes, "binary", "do not suit"},
		{scores, "bounded:0,10", "12 is not a value"},
		{scores, "bounded:10", "two limits"},
		{scores, "continous", `did you mean "continuous"`},
	} {
		if _, err := Declare(c.column, c.declared); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.declared, err, c.want)
		}
	}
}

func TestDependentNamesOnlyTheColumnsInvolved(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	column := func(name string, data []float64) Column { return Column{Variable{Name: name, Type: Continuous}, data} }
	a, b, other := drawn(5000, rng.NormFloat64), drawn(5000, rng.NormFloat64), drawn(5000, rng.NormFloat64)
	sum, near := make([]float64, len(a)), make([]float64, len(a))
	for i := range a {
		sum[i] = math.Round(1e4*(a[i]+b[i])) / 1e4
		near[i] = sum[i] + 0.01*rng.NormFloat64()
	}
	free := []Column{column("a", a), column("other", other), column("b", b), column("near", near)}
	if got := Dependent(free); got != nil {
		t.Errorf("noisy columns gave %v", got)
	}
	if got := Dependent(append(free[:3], column("sum", sum))); !slices.Equal(got, []string{"a", "b", "sum"}) {
		t.Errorf("a rounded sum gave %v", got)
	}
}
