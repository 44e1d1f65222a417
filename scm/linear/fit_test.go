package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm/table"
)

func numbers(t testing.TB, data *table.Table, name string) []float64 {
	t.Helper()
	column, err := data.Column(name)
	if err != nil {
		t.Fatal(err)
	}
	values, err := column.Numbers()
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// derived returns the data with a column that is a function of another.
func derived(t testing.TB, data *table.Table, name, from string, f func(float64) float64) *table.Table {
	values := numbers(t, data, from)
	for i, x := range values {
		values[i] = f(x)
	}
	return data.With(table.NumberColumn(name, values))
}

func find(t testing.TB, r *Result, lhs, op, rhs string) Parameter {
	t.Helper()
	i := slices.IndexFunc(r.Parameters, func(p Parameter) bool { return key(p.LHS, p.Op, p.RHS) == key(lhs, op, rhs) })
	if i < 0 {
		t.Fatalf("no parameter %s %s %s", lhs, op, rhs)
	}
	return r.Parameters[i]
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.8g, want %.8g", what, got, want)
	}
}

func TestDerivativesAgainstFiniteDifferences(t *testing.T) {
	const model = "A =~ a1 + p*a2 + a3 + p*b2; A ~ x1; m ~ A + y + x1; y ~ m + x2; a1 ~~ m; a1 ~ 0*1; A ~ 1"
	top := mustFit(t, readData(t, "simulated_gaps.csv"), model, Options{}).top
	at := func(k int, step float64) *point {
		parameters := floats.AddScaledTo(make([]float64, len(top.unit)), top.parameters, 0.7, top.unit)
		parameters[k] += step * top.unit[k]
		x, err := top.at(t.Context(), parameters)
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	const h = 1e-3
	information, _ := at(0, 0).observedInformation(t.Context())
	for k, slope := range at(0, 0).gradient() {
		above, below := at(k, h), at(k, -h)
		near(t, "a gradient", slope*top.unit[k], (above.logLikelihood-below.logLikelihood)/(2*h), 1e-5)
		for j, change := range floats.SubTo(make([]float64, len(top.unit)), below.gradient(), above.gradient()) {
			near(t, "an information", information.at(k, j)*top.unit[k]*top.unit[j], change*top.unit[j]/(2*h), 1e-5)
		}
	}
}

func TestUnitsAndRowOrderDoNotMatter(t *testing.T) {
	const model = "A =~ a1 + a2 + a3; B =~ b1 + b2 + b3; B ~ A + x2; y ~ B + m"
	for _, file := range []string{"simulated.csv", "simulated_gaps.csv"} {
		data := readData(t, file)
		want := mustFit(t, data, model, Options{})
		data = derived(t, data, "a1", "a1", func(x float64) float64 { return 1e6*x + 1e9 })
		data = derived(t, data, "x2", "x2", func(x float64) float64 { return x + 1e9 })
		data = derived(t, data, "y", "y", func(x float64) float64 { return x / 1e7 })
		got := mustFit(t, data.Take(rand.New(rand.NewPCG(1, 2)).Perm(data.Rows())), model, Options{})
		near(t, "the chi-square", got.Fit.ChiSquare, want.Fit.ChiSquare, 1e-4)
		for i, p := range want.Parameters {
			if p.Free && p.Op != "~1" {
				near(t, fmt.Sprint("z of ", p.LHS, p.Op, p.RHS), got.Parameters[i].Z, p.Z, 1e-4)
			}
		}
	}
}

func TestAGraphAddsNoCovariances(t *testing.T) {
	data := readData(t, "simulated.csv")
	for graph, text := range map[string]string{
		"x1, arm -> m -> y, z":                   "m ~ x1 + arm; y + z ~ m; y ~~ 0*z",
		"x1 -> m -> y; m <-> y; z":               "m ~ x1; y ~ m; m ~~ y; z ~~ z",
		"A [latent] -> a1, a2, a3; x1 -> A -> z": "A =~ a1 + a2 + a3 + z; A ~ x1",
	} {
		got, want := mustFit(t, data, graph, Options{}).Fit, mustFit(t, data, text, Options{}).Fit
		near(t, graph, got.AIC, want.AIC, 1e-6)
	}
}

func TestALabelOnAFixedParameterFixesTheOthers(t *testing.T) {
	r := mustFit(t, readData(t, "simulated.csv"), "A =~ p*a1 + p*a2 + a3; y ~ q*m + s*x2; q == 2*3", Options{})
	if p := find(t, r, "A", "=~", "a2"); p.Free || p.Estimate != 1 {
		t.Errorf("got %+v", p)
	}
	if p := find(t, r, "y", "~", "m"); math.Abs(p.Estimate-6) > 1e-9 || p.SE != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestModelsWithNothingToTestOrEstimate(t *testing.T) {
	data := readData(t, "simulated.csv")
	if f := mustFit(t, data, "y ~ m", Options{}).Fit; f.DF != 0 || f.ChiSquare > 1e-8 || f.CFI != 1 || f.RMSEA != 0 {
		t.Errorf("saturated: %+v", f)
	}
	r := mustFit(t, data, "z ~ 0.3*m; z ~~ 1*z", Options{})
	if changes, err := r.Modifications(t.Context()); r.Fit.DF != 2 || len(changes) != 2 || err != nil {
		t.Errorf("all fixed: %+v, %v, %v", r.Fit, changes, err)
	}
}

func TestANegativeVarianceIsNamed(t *testing.T) {
	r := mustFit(t, readData(t, "path.csv"), "f =~ m1 + m2 + y; z ~ f + x; w ~~ z", Options{})
	near(t, "the variance", find(t, r, "y", "~~", "y").Estimate, -1.508, 2e-3) // as in lavaan
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "y ~~ y is negative") {
		t.Errorf("warnings: %q", r.Warnings)
	}
	if _, err := r.Model(t.Context()); err == nil {
		t.Error("an improper fit became a model")
	}
}

func TestRefusals(t *testing.T) {
	data := readData(t, "simulated.csv")
	data = derived(t, data, "double", "x1", func(x float64) float64 { return 2 * x })
	data = derived(t, data, "flat", "x1", func(float64) float64 { return 1 })
	data = derived(t, data, "low", "x1", func(x float64) float64 { return math.Sqrt(3 - x) })
	data = derived(t, data, "high", "x1", func(x float64) float64 { return math.Log(x - 3.001) })
	data = data.With(table.TextColumn("town", slices.Repeat([]string{"a", "b", "c", "d"}, 50)))
	for model, want := range map[string]string{
		"A =~ a1 + a2":                         "not identified: it has 4 free parameters for 3 sample moments",
		"A =~ NA*a1 + a2 + a3; B =~ b1 + b2":   "the values of A =~ a1, A =~ a2, A =~ a3, A ~~ A, A ~~ B.",
		"y ~ m + x1; m ~ x1; y ~~ m; z ~ y":    "y ~ m, y ~ x1, y ~~ m, y ~~ y.",
		"y ~ x11":                              `did you mean "x1"`,
		"m =~ a1 + a2 + a3":                    "also a column",
		"y ~ x1 + double":                      `"x1", "double" are exact linear functions`,
		"y ~ flat":                             "fewer than two different values",
		"y ~ town":                             "holds text",
		"y ~ low + high":                       `no row has both "low" and "high"`,
		"y ~ slope*m; d := slpoe":              `did you mean "slope"`,
		"y ~ a*m; a := 1":                      "already a label",
		"y ~ a*m + 1*m + a*x1 + 2*x1":          "fixed at both",
		"y ~ a*m + x1; a == 1; a == 2":         "constraints hold",
		"y ~ m; y ~~ 0*y":                      "no valid covariance matrix",
		"y ~ a*m; a > 0":                       "not supported",
		"m -- y":                               "undecided",
		"A =~ B; B =~ A":                       "no observed variable",
		"A =~ B + a1; B =~ A + b1":             "covariance",
		"y ~ " + manyNames(MaxVariables) + "z": "limit",
	} {
		if _, err := fitText(t, data, model, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", model, err, want)
		}
	}
	if _, err := fitText(t, data.Take([]int{0, 1, 2}), "y ~ m + x1", Options{}); err == nil || !strings.Contains(err.Error(), "too few rows") {
		t.Errorf("three rows: got %v", err)
	}
}

func manyNames(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "v%d + ", i)
	}
	return text.String()
}

// With one covariance exactly zero, the likelihood rises for ever as a loading grows.
func TestRunningAwayIsNamed(t *testing.T) {
	data, err := table.Read(strings.NewReader("a,b,c\n1,1,3\n1,-1,1\n-1,1,1\n-1,-1,-3\n1,1,1\n1,-1,-1\n-1,1,-1\n-1,-1,-1\n"), "data")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fitText(t, data, "f =~ a + b + c", Options{}); !errors.Is(err, ErrNotConverged) {
		t.Errorf("got %v", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	spec, _ := Parse("y ~ m")
	if _, err := Fit(ctx, readData(t, "simulated_gaps.csv"), spec, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzFit(f *testing.F) {
	data := readData(f, "simulated.csv")
	for _, ref := range references(f)[:4] {
		f.Add(ref.Model)
	}
	f.Fuzz(func(t *testing.T, model string) {
		r, err := fitText(t, data, model, Options{})
		if err != nil {
			return
		}
		if _, err := r.Modifications(t.Context()); err != nil || r.Fit.DF < 0 || math.IsNaN(r.Fit.ChiSquare) {
			t.Errorf("%+v, %v", r.Fit, err)
		}
	})
}
