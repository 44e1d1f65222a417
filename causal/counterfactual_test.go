package causal_test

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func parse(text string) *table.Table { return must(table.Read(strings.NewReader(text), "rows.csv")) }

func cells(data *table.Table) (rows []string) {
	for i := range data.Rows() {
		var row []string
		for _, column := range data.Columns() {
			row = append(row, column.Text(i))
		}
		rows = append(rows, strings.Join(row, ","))
	}
	return rows
}

func TestInterventionsOnAChain(t *testing.T) {
	data := parse("id,a,m,y,to\n007,0.50,2,4,9\n008,1,1,1,\n")
	for _, c := range []struct {
		do   []causal.Intervention
		want [3]float64
	}{
		{[]causal.Intervention{causal.Set("a", 1)}, [3]float64{1, 3, 5}},
		{[]causal.Intervention{causal.Set("m", 5)}, [3]float64{0.5, 5, 7}},
		{[]causal.Intervention{causal.Set("a", 1), causal.Set("y", 5)}, [3]float64{1, 3, 5}},
		{[]causal.Intervention{causal.Scale("m", 2), causal.Shift("a", 1)}, [3]float64{1.5, 8, 10}},
		{[]causal.Intervention{causal.SetFrom("m", "to")}, [3]float64{0.5, 9, 11}},
	} {
		rows := must(causal.Counterfactual(t.Context(), chain(), data, c.do...)).Rows
		for j, name := range []string{"a", "m", "y"} {
			near(t, name, numbers(rows, name)[0], c.want[j], 1e-9)
		}
		if !strings.HasPrefix(cells(rows)[0], "007,") {
			t.Errorf("the id changed: %s", cells(rows)[0])
		}
	}
}

func TestTheNullInterventionReturnsTheFacts(t *testing.T) {
	data := simulate.Rows(simulate.Farm(), 500, 1)
	model := fit(t, data, simulate.Farm().Graph().String(), scm.Options{})
	for _, null := range []causal.Intervention{causal.Shift("rain_mm", 0), causal.Scale("rain_mm", 1), causal.SetFrom("rain_mm", "rain_mm")} {
		answer := must(causal.Counterfactual(t.Context(), model, data, null))
		if !slices.Equal(numbers(answer.Rows, "yield_t"), numbers(data, "yield_t")) || answer.Unsupported > 0 {
			t.Errorf("%s moved something", null)
		}
	}
}

func TestAFittedModelComesCloseToTheTruth(t *testing.T) {
	truth, more := simulate.Farm(), causal.Scale("irrigation_mm", 1.2)
	model := fit(t, simulate.Rows(truth, 1500, 2), truth.Graph().String(), scm.Options{})
	fresh := simulate.Rows(truth, 300, 3)
	got := numbers(must(causal.Counterfactual(t.Context(), model, fresh, more)).Rows, "yield_t")
	want := numbers(must(causal.Counterfactual(t.Context(), truth, fresh, more)).Rows, "yield_t")
	near(t, "the error as a share of the change", floats.Distance(got, want, 2)/floats.Distance(numbers(fresh, "yield_t"), want, 2), 0, 0.08)
}

func TestAMissingMediatorIsInferredFromTheOutcome(t *testing.T) {
	rows := must(causal.Counterfactual(t.Context(), chain(), parse("a,m,y\n1,NA,5\n"), causal.Set("m", 0))).Rows
	near(t, "y", numbers(rows, "y")[0], 1.5, 0.2) // its noise is half of the 3 that a leaves unexplained
}

// threshold is x -> t -> y, where t is 1 if x plus its noise is positive.
func threshold() *scm.Model {
	return simulate.Must(
		scm.Equation("x", nil, func(_ []float64, e float64) float64 { return e }),
		scm.Node{Variable: mechanism.Category("t", "no", "yes"), Parents: []string{"x"}, Mechanism: mechanism.Func(func(p []float64, e float64) float64 {
			return max(0, math.Copysign(1, p[0]+e))
		})},
		scm.Equation("y", []string{"t"}, func(p []float64, e float64) float64 { return 10*p[0] + e }),
	)
}

func TestADiscreteCounterfactualIsADistribution(t *testing.T) {
	data, chance := parse("x,t,y\n0,no,1\n"), 2*distuv.UnitNormal.CDF(1)-1
	rows := must(causal.Counterfactual(t.Context(), threshold(), data, causal.Set("x", 1))).Rows
	near(t, "the chance of yes", numbers(rows, "P(t=yes)")[0], chance, 0.01)
	near(t, "the mean of y", numbers(rows, "y")[0], 1+10*chance, 0.1)
	if level := must(rows.Column("t")).Text(0); level != "yes" {
		t.Errorf("the likeliest level is %q", level)
	}

	rows = must(causal.Query{Do: []causal.Intervention{causal.Set("x", 1)}, Draws: 200}.Counterfactual(t.Context(), threshold(), data)).Rows
	switched := floats.Count(func(y float64) bool { return math.Abs(y-11) < 1e-9 }, numbers(rows, "y"))
	stayed := floats.Count(func(y float64) bool { return y == 1 }, numbers(rows, "y"))
	near(t, "the share of draws", float64(switched)/200, chance, 0.01)
	if switched+stayed != 200 {
		t.Errorf("%d and %d draws have the two possible values", switched, stayed)
	}
}

func TestWhereLimitsThePolicy(t *testing.T) {
	data := parse("a,m,y,site\n1,2,3,North\n-1,2,3,North\n1,2,3,South\n,2,3,North\n")
	query := causal.Query{Do: []causal.Intervention{causal.Set("y", 0)}}
	for _, text := range []string{"a > 0", "site==north"} {
		query.Where = append(query.Where, must(causal.ParseCondition(text, data.Names())))
	}
	answer := must(query.Counterfactual(t.Context(), chain(), data))
	if got := numbers(answer.Rows, "y"); !slices.Equal(got, []float64{0, 3, 3, 3}) || answer.Targeted != 1 || len(answer.Warnings) != 1 {
		t.Errorf("got %v and %+v", got, answer.Summary)
	}
	query.Where[1].Value = "nroth"
	_, err := query.Counterfactual(t.Context(), chain(), data)
	refused(t, err, "none of the 4 rows")
}

func TestAnExperimentHoldsInTheCounterfactual(t *testing.T) {
	query := causal.Query{Do: []causal.Intervention{causal.Shift("a", 1)}, Intervened: "set"}
	y := numbers(must(query.Counterfactual(t.Context(), chain(), parse("a,m,y,set\n0,1,2,m\n0,1,2,\n"))).Rows, "y")
	near(t, "y where m was set", y[0], 2, 0)
	near(t, "y elsewhere", y[1], 4, 1e-9)
}

func TestSupport(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	a := make([]float64, 600)
	data := derived(must(table.New(table.NumberColumn("a", a))), "a", func(i int) float64 { a[i] = 10 * rng.Float64(); return a[i] })
	data = derived(data, "b", func(i int) float64 { return a[i] + 0.3*rng.NormFloat64() })
	data = derived(data, "y", func(i int) float64 { return a[i] + rng.NormFloat64() })
	model := fit(t, data, "a -> y; b -> y", scm.Options{})

	answer := must(causal.Counterfactual(t.Context(), model, data, causal.Set("a", 5)))
	for i, marked := range numbers(answer.Rows, "unsupported") {
		if apart := math.Abs(numbers(data, "b")[i] - 5); apart < 0.5 && marked == 1 || apart > 2 && marked == 0 {
			t.Fatalf("b is %v from a, and unsupported is %v", apart, marked)
		}
	}
	for _, far := range []causal.Intervention{causal.Set("a", 1000), causal.Scale("a", 50)} {
		_, err := causal.Counterfactual(t.Context(), model, data, far)
		refused(t, err, "far outside", "--extrapolate")
		answer = must(causal.Query{Do: []causal.Intervention{far}, Extrapolate: true}.Counterfactual(t.Context(), model, data))
		if total := floats.Sum(numbers(answer.Rows, "y")); math.IsInf(total, 0) || math.IsNaN(total) || answer.Unsupported < 590 {
			t.Errorf("%s: total %v, %d unsupported", far, total, answer.Unsupported)
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	query, covered, width := causal.Query{Do: []causal.Intervention{causal.Shift("m", 1)}, Interval: true}, 0, 0.0
	const trials, rows = 60, 300
	for seed := range uint64(trials) {
		data := simulate.Rows(chain(), rows, seed)
		row := data.Take([]int{0})
		got := must(query.Counterfactual(t.Context(), fit(t, data, "m -> y", scm.Options{}), row)).Rows
		low, high, truth := numbers(got, "y_low")[0], numbers(got, "y_high")[0], numbers(row, "y")[0]+1
		width += (high - low) / trials
		if low <= truth && truth <= high {
			covered++
		}
	}
	if best := 2 * 1.96 / math.Sqrt(5*rows); covered < 52 || width > 2*best {
		t.Errorf("%d of %d covered, at width %v where least squares has %v", covered, trials, width, best)
	}
}

func TestTheSameBytesOnAnyThreadsAfterSavingAndInChunks(t *testing.T) {
	data := simulate.Rows(threshold(), 1024, 4)
	x := numbers(data, "x")
	data = derived(data, "x", func(i int) float64 { return x[i] + 0/float64(i%50) }) // every 50th is missing
	query := causal.Query{Do: []causal.Intervention{causal.Shift("x", 0.5)}, Seed: 7}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	model := fit(t, data, "x -> t -> y", scm.Options{})
	want := cells(must(query.Counterfactual(t.Context(), model, data)).Rows)

	runtime.GOMAXPROCS(16)
	var file bytes.Buffer
	if err := fit(t, data, "x -> t -> y", scm.Options{}).Encode(&file); err != nil {
		t.Fatal(err)
	}
	loaded := must(scm.Decode(&file))
	var queries sync.WaitGroup
	for range 2 {
		queries.Go(func() {
			var got []string
			next := func() (*table.Table, error) {
				if len(got) == data.Rows() {
					return nil, io.EOF
				}
				rows := make([]int, 512)
				for i := range rows {
					rows[i] = len(got) + i
				}
				return data.Take(rows), nil
			}
			must(query.Stream(t.Context(), loaded, next, func(rows *table.Table) error { got = append(got, cells(rows)...); return nil }))
			if !slices.Equal(got, want) {
				t.Error("the answers differ")
			}
		})
	}
	queries.Wait()
}

func TestTargetFindsTheSmallestChange(t *testing.T) {
	bowl := simulate.Must(
		scm.Equation("x", nil, func(_ []float64, e float64) float64 { return e }),
		scm.Equation("y", []string{"x"}, func(p []float64, e float64) float64 { return p[0]*p[0] + e }),
	)
	bowl = must(bowl.WithSupport(t.Context(), parse("x,y\n-3,9\n3,9\n")))
	query := causal.Query{Target: &causal.Condition{Variable: "y", Operator: ">=", Value: "4"}, Vary: []string{"x"}}
	answer := must(query.Counterfactual(t.Context(), bowl, parse("x,y\n1,1\n-0.1,3.01\n1,5\n0,-20\n")))
	if x, reached := numbers(answer.Rows, "x"), numbers(answer.Rows, "reached"); !floats.EqualApprox(x, []float64{2, -1, 1, 0}, 1e-6) || !slices.Equal(reached, []float64{1, 1, 1, 0}) {
		t.Errorf("x is %v, and reached %v", x, reached)
	}
	if y := numbers(answer.Rows, "y"); y[0] < 4 || y[1] < 4 {
		t.Errorf("y is %v, short of the target", y)
	}
}
