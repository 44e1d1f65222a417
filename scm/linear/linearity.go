package linear

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	folds         = 3
	leastTestRows = 50
	mostTestRows  = 6000
	// testLevel is the chance, over all equations, of calling a linear one curved.
	testLevel = 0.05
	// leastGain is the smallest improvement worth reporting, as a share of the squared error or in nats a row.
	leastGain = 0.01
)

// A Verdict says how an equation compares with a flow on the same causes.
type Verdict string

// The verdicts.
const (
	Holds     Verdict = "linear"
	Curved    Verdict = "nonlinear"        // the flow predicts the mean better
	NonNormal Verdict = "non-normal noise" // it only describes the noise's shape or spread better
	Untested  Verdict = "untested"         // too few rows, or noise that is tied to the causes
)

// A LinearityTest compares one equation with a flow, on rows that neither was fitted to.
type LinearityTest struct {
	Variable string   `json:"variable"`
	Parents  []string `json:"parents"`
	Verdict  Verdict  `json:"verdict"`
	// ErrorReduction is the share of the squared error that the flow removes, and
	// P the chance that a linear equation would let it predict the errors so well.
	ErrorReduction float64 `json:"error_reduction"`
	P              float64 `json:"pvalue"`
	// DensityGain is the flow's advantage in log-density a row.
	DensityGain float64 `json:"log_density_gain"`
}

// Linearity tests every equation among observed variables. The seed splits the rows.
func (r *Result) Linearity(ctx context.Context, seed uint64) ([]LinearityTest, error) {
	var equations [][]int // each is a variable and then its causes
	for v := range r.top.observed {
		equation := []int{v}
		for _, c := range r.top.causes(v) {
			equation = append(equation, c.col)
		}
		if len(equation) > 1 && slices.Max(equation) < r.top.observed {
			equations = append(equations, equation)
		}
	}
	tests := make([]LinearityTest, len(equations))
	return tests, parallel.For(ctx, len(tests), func(k int) error {
		v, causes := equations[k][0], equations[k][1:]
		tests[k] = LinearityTest{r.top.names[v], r.top.named(causes), Untested, math.NaN(), math.NaN(), math.NaN()}
		columns := r.seen.shuffled(equations[k], seed)
		if len(columns[0].Data) < leastTestRows+2*folds*len(causes) || r.top.confounded(v, causes) {
			return nil
		}
		line, lineErr := crossFit(ctx, columns, mechanism.Linear)
		flow, flowErr := crossFit(ctx, columns, mechanism.Smooth)
		if lineErr == nil && flowErr == nil {
			tests[k].judge(columns, line, flow, testLevel/float64(len(tests)))
		}
		return ctx.Err()
	})
}

// confounded reports whether a variable's noise covaries with one of its
// causes, so that its equation is not its regression on them.
func (x *point) confounded(v int, causes []int) bool {
	return slices.ContainsFunc(causes, func(cause int) bool {
		covariance := floats.Dot(x.effects.row(cause), x.noise.row(v))
		return covariance*covariance > 1e-12*math.Abs(x.noise.at(v, v)*x.all.cov.at(cause, cause))
	})
}

// shuffled returns the variables' complete rows, in an order that does not depend on the data's.
func (o *observations) shuffled(variables []int, seed uint64) []mechanism.Column {
	rows := slices.DeleteFunc(slices.Clone(o.rows), func(i int) bool {
		return slices.ContainsFunc(variables, func(v int) bool { return math.IsNaN(o.columns[v].Data[i]) })
	})
	slices.SortFunc(rows, func(a, b int) int {
		for _, v := range variables {
			if data := o.columns[v].Data; data[a] != data[b] {
				return int(math.Copysign(1, data[a]-data[b]))
			}
		}
		return 0
	})
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	columns := make([]mechanism.Column, len(variables))
	for k, v := range variables {
		columns[k] = mechanism.Column{Variable: o.columns[v].Variable, Data: array.Pick(o.columns[v].Data, rows[:min(len(rows), mostTestRows)])}
	}
	return columns
}

func foldsOf(rows int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for fold := range folds {
			if !yield(fold*rows/folds, (fold+1)*rows/folds) {
				return
			}
		}
	}
}

// heldOut are an equation's predictions for rows that it did not see.
type heldOut struct{ mean, logDensity []float64 }

// crossFit predicts the first column from the others, one fold at a time.
func crossFit(ctx context.Context, columns []mechanism.Column, family mechanism.Family) (heldOut, error) {
	n := len(columns[0].Data)
	out := heldOut{make([]float64, n), make([]float64, n)}
	for from, to := range foldsOf(n) {
		training, held := slices.Clone(columns), make([][]float64, len(columns))
		for k, c := range columns {
			training[k].Data, held[k] = slices.Concat(c.Data[:from], c.Data[to:]), c.Data[from:to]
		}
		equation, err := mechanism.Fit(ctx, training[0], training[1:], mechanism.Options{Family: family})
		if err != nil {
			return out, err
		}
		given := equation.Given(held[1:], to-from)
		given.Mean(out.mean[from:to])
		given.LogDensity(out.logDensity[from:to], held[0])
	}
	return out, nil
}

// judge asks whether the flow's curvature points along the line's errors. Any
// straight part of its advantage is left out: under noise that is not normal, a
// flow estimates even a true line better than least squares does.
func (t *LinearityTest) judge(columns []mechanism.Column, line, flow heldOut, level float64) {
	y := columns[0].Data
	var agreement []float64
	for from, to := range foldsOf(len(y)) {
		curvature := offPlane(flow.mean, columns[1:], from, to)
		agreement = append(agreement, floats.MulTo(curvature, curvature, offPlane(y, columns[1:], from, to))...)
	}
	lineError, flowError := floats.Distance(y, line.mean, 2), floats.Distance(y, flow.mean, 2)
	t.ErrorReduction, t.P = 1-flowError*flowError/(lineError*lineError), 1
	if floats.Norm(agreement, 1) > 1e-6*lineError*lineError { // or else the flow chose a line too
		t.P = chanceOfMean(agreement)
	}
	gain := floats.SubTo(make([]float64, len(y)), flow.logDensity, line.logDensity)
	t.DensityGain = stat.Mean(gain, nil)
	switch {
	case t.P < level && t.ErrorReduction > leastGain:
		t.Verdict = Curved
	case chanceOfMean(gain) < level && t.DensityGain > leastGain:
		t.Verdict = NonNormal
	default:
		t.Verdict = Holds
	}
}

// offPlane returns the residuals of a range of values from least squares on the causes.
func offPlane(values []float64, causes []mechanism.Column, from, to int) []float64 {
	centred := func(all []float64) []float64 {
		part := slices.Clone(all[from:to])
		floats.AddConst(-stat.Mean(part, nil), part)
		return part
	}
	design := newMatrix(len(causes), to-from)
	for k, cause := range causes {
		part := centred(cause.Data)
		if length := floats.Norm(part, 2); length > 0 {
			floats.ScaleTo(design.row(k), 1/length, part)
		}
	}
	residuals, rows := centred(values), design.transpose()
	slopes, _ := design.times(rows).addToDiagonal(1e-12).solvePositive(design.apply(residuals))
	return floats.SubTo(residuals, residuals, rows.apply(slopes))
}

// chanceOfMean is the one-sided p-value of a positive mean.
func chanceOfMean(values []float64) float64 {
	mean, sd := stat.MeanStdDev(values, nil)
	if sd == 0 {
		return 1
	}
	return normal.CDF(-mean / sd * math.Sqrt(float64(len(values))))
}
