package linear

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

// savedModel returns the fit's model after a trip through a file.
func savedModel(t *testing.T, r *Result) *scm.Model {
	t.Helper()
	var file bytes.Buffer
	model, err := r.Model(t.Context())
	if err == nil {
		err = model.Encode(&file)
	}
	if err == nil {
		model, err = scm.Decode(&file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func counterfactual(t *testing.T, r *Result, data *table.Table, do causal.Intervention, name string) []float64 {
	t.Helper()
	answer, err := causal.Counterfactual(t.Context(), savedModel(t, r), data, do)
	if err != nil {
		t.Fatal(err)
	}
	return numbers(t, answer.Rows, name)
}

func TestTheModelHasTheFittedMoments(t *testing.T) {
	data := readData(t, "simulated.csv")
	r := mustFit(t, data, "A =~ a1 + a2 + a3; B =~ b1 + b2; M =~ m; A + B + M ~ x1 + x2; a1 ~~ b1", Options{})
	sample, err := causal.Intervene(t.Context(), savedModel(t, r), 40_000, causal.Shift("a2", 0))
	if err != nil {
		t.Fatal(err)
	}
	for i, a := range r.Implied.Variables {
		drawn, sd := numbers(t, sample.After, a), math.Sqrt(r.Implied.Matrix[i][i])
		near(t, "the mean of "+a, stat.Mean(drawn, nil), stat.Mean(numbers(t, data, a), nil), 0.03*sd)
		for j, b := range r.Implied.Variables[:i+1] {
			got := stat.Covariance(drawn, numbers(t, sample.After, b), nil)
			near(t, a+" ~~ "+b, got, r.Implied.Matrix[i][j], 0.03*sd*math.Sqrt(r.Implied.Matrix[j][j]))
		}
	}
}

// Setting a factor takes its posterior mean, the regression factor score, out of each indicator.
func TestCounterfactualsAbductTheFactor(t *testing.T) {
	data := readData(t, "simulated.csv")
	r := mustFit(t, data, "A =~ a1 + a2 + a3", Options{})
	precision := 1 / find(t, r, "A", "~~", "A").Estimate
	scores := make([]float64, data.Rows())
	for _, name := range []string{"a1", "a2", "a3"} {
		loading, variance, values := find(t, r, "A", "=~", name).Estimate, find(t, r, name, "~~", name).Estimate, numbers(t, data, name)
		floats.AddConst(-stat.Mean(values, nil), values)
		floats.AddScaled(scores, loading/variance, values)
		precision += loading * loading / variance
	}
	want := floats.AddScaledTo(scores, numbers(t, data, "a1"), -1/precision, scores)
	got := counterfactual(t, r, data, causal.Set("A", 0), "a1")
	near(t, "the error", floats.Distance(got, want, 2)/math.Sqrt(float64(len(got))), 0, 0.05)
}

func TestCounterfactualsUseTheInstrumentedEffect(t *testing.T) {
	data := readData(t, "simulated.csv")
	r := mustFit(t, data, "m ~ x1 + arm; y ~ m + x2; m ~~ y", Options{})
	got, facts := counterfactual(t, r, data, causal.Shift("m", 1), "y"), numbers(t, data, "y")
	for i := range got {
		near(t, "the change", got[i]-facts[i], find(t, r, "y", "~", "m").Estimate, 1e-9)
	}
}

func TestATwoLevelPredictorKeepsItsLevels(t *testing.T) {
	data := readData(t, "simulated.csv")
	want := find(t, mustFit(t, data, "m ~ arm + x1", Options{}), "m", "~", "arm").Estimate
	data = data.With(table.CategoryColumn("arm", numbers(t, data, "arm"), []string{"control", "drug"}))
	r := mustFit(t, data, "m ~ arm + x1", Options{})
	near(t, "the effect", find(t, r, "m", "~", "arm").Estimate, want, 1e-9)
	sample, err := causal.Intervene(t.Context(), savedModel(t, r), 100, causal.Shift("x1", 0.1))
	if err != nil {
		t.Fatal(err)
	}
	column, _ := sample.After.Column("arm")
	if _, levels := column.Categories(); !slices.Equal(levels, []string{"control", "drug"}) {
		t.Errorf("the levels are %q", levels)
	}
}

func TestRedrawsFollowTheStandardErrors(t *testing.T) {
	r := mustFit(t, readData(t, "simulated.csv"), "y ~ m + x2", Options{})
	model, rng := savedModel(t, r), rand.New(rand.NewPCG(1, 1))
	y, _ := model.Index("y")
	var slopes []float64
	for range 2000 {
		means := make([]float64, 2)
		model.Node(y).Mechanism.Redraw(rng).Given([][]float64{{0, 1}, {0, 0}}, 2).Mean(means)
		slopes = append(slopes, means[1]-means[0])
	}
	near(t, "the spread", stat.StdDev(slopes, nil)/find(t, r, "y", "~", "m").SE, 1, 0.06)
}

func TestAFeedbackLoopIsNoModel(t *testing.T) {
	r := mustFit(t, readData(t, "simulated.csv"), "m ~ y + x1 + arm; y ~ m + x2", Options{})
	if _, err := r.Model(t.Context()); err == nil || !strings.Contains(err.Error(), "m -> y") {
		t.Errorf("got %v", err)
	}
}
