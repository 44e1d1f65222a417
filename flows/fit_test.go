package flows_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/spline"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func splineFlow(dim, context int) *flows.Flow {
	transformer := flows.Stack{elementwise.Affine{}, spline.RationalQuadratic(4, 4)}
	layer := autoregressive.New(autoregressive.Natural(dim), context, transformer, nn.Options{Hidden: []int{16}}, rand.New(rand.NewPCG(1, 2)))
	return flows.New(dim, context, layer)
}

func TestFitLearnsAConditionalDensityInAnyUnits(t *testing.T) {
	x, _ := flowtest.Curved(2000, 1)
	for _, column := range x {
		floats.Scale(1e-3, column)
		floats.AddConst(1e6, column) // float32 could not tell these apart
	}
	flow := splineFlow(1, 1)
	must(flow.Fit(t.Context(), x[1:], x[:1], flows.Options{}))
	got, want := stat.Mean(must(flow.LogDensity(t.Context(), x[1:], x[:1])), nil), -math.Log(0.5e-3*math.Sqrt(2*math.Pi*math.E))
	if math.Abs(got-want) > 0.06 {
		t.Errorf("the mean log-density is %.3f, want %.3f", got, want)
	}
	draws := must(flow.Sample(t.Context(), 2000, [][]float64{slices.Repeat([]float64{1e6 + 1e-3}, 2000)}, rand.New(rand.NewPCG(1, 2))))
	if mean, deviation := stat.MeanStdDev(draws[0], nil); math.Abs(mean-1e6-1e-3) > 1.5e-4 || math.Abs(deviation-5e-4) > 1e-4 {
		t.Errorf("the draws have the mean %.5f and the deviation %.5f", mean, deviation)
	}
}

func TestThreadsNeverChangeAFit(t *testing.T) {
	x, _ := flowtest.Curved(3000, 1)
	fit := func(threads int) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		flow := splineFlow(2, 0)
		report := must(flow.Fit(t.Context(), x, nil, flows.Options{Epochs: 5, Tuning: flows.Tuning{Batch: 2500}}))
		if report.Steps != 10 || report.Total != 10 {
			t.Errorf("five passes of two batches gave %+v", report)
		}
		return append(ad.Flatten(flow.Params()), must(flow.LogDensity(t.Context(), x, nil))...)
	}
	if !slices.Equal(fit(1), fit(16)) {
		t.Error("1 and 16 threads give different numbers")
	}
}

func TestWeightsAndPenaltiesMoveTheOptimum(t *testing.T) {
	x, weights := slices.Repeat([]float64{0, 4, 1e6}, 100), slices.Repeat([]float64{3, 1, 0}, 100)
	centre := func(pull float64) float64 {
		flow := flows.New(1, 0, elementwise.New(1, elementwise.Shift{}))
		shift := flow.Layers.Params()[0]
		must(flow.Fit(t.Context(), [][]float64{x}, nil, flows.Options{
			Weights: weights, RawUnits: true, Epochs: 300, Tuning: flows.Tuning{LearningRate: 0.05},
			Penalty: func(t *ad.Tape) *ad.Tensor { return t.Param(shift).Square().Scale(pull / 2) },
		}))
		return -shift.Values()[0]
	}
	if free, pulled := centre(0), centre(1); math.Abs(free-1) > 0.01 || math.Abs(pulled-0.5) > 0.01 {
		t.Errorf("the centres are %.3f and %.3f, want 1 and 0.5", free, pulled)
	}
}

// faulty is the identity, but fails in training whenever it is told to.
type faulty struct {
	flows.Chain
	fail   func() bool
	phases []flows.Phase
	steps  int
}

func (f *faulty) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	if x.Tape().Training && f.fail() {
		x = x.Scale(math.NaN())
	}
	return f.Chain.Forward(x, context)
}

func (f *faulty) Adapt(phase flows.Phase, _, _ *ad.Tensor) error {
	f.phases = append(f.phases, phase)
	return nil
}

func (f *faulty) AfterStep() { f.steps++ }

func TestDivergenceIsRecoveredFromOrReported(t *testing.T) {
	x, truth := flowtest.Curved(1000, 1)
	var last flows.Report
	layer := &faulty{fail: func() bool { return last.Steps > 30 && last.Recoveries == 0 }}
	flow := flows.New(2, 0, flows.Chain{splineFlow(2, 0).Layers, layer})
	report := must(flow.Fit(t.Context(), x, nil, flows.Options{Progress: func(r flows.Report) { last = r }}))
	if report.Recoveries != 1 || report.Loss > 0.2-truth || layer.steps != report.Steps-3 {
		t.Errorf("after one spell of failures: %+v, %d good steps", report, layer.steps)
	}

	before := ad.Flatten(flow.Params())
	layer.fail = func() bool { return true }
	if _, err := flow.Fit(t.Context(), x, nil, flows.Options{}); !errors.Is(err, flows.ErrDiverged) || !slices.Equal(ad.Flatten(flow.Params()), before) {
		t.Errorf("endless failures give %v, and must leave the flow as it was", err)
	}
	if layer.phases[0] != flows.Start || slices.Contains(layer.phases[1:], flows.Start) {
		t.Errorf("two fits went through the phases %v", layer.phases)
	}
}

func TestAHugeLearningRateStillFits(t *testing.T) {
	x, truth := flowtest.Curved(1000, 1)
	report := must(splineFlow(2, 0).Fit(t.Context(), x, nil, flows.Options{Tuning: flows.Tuning{LearningRate: 100}}))
	if report.Recoveries == 0 || report.Loss > 0.3-truth {
		t.Errorf("%+v; the true loss is %.3f", report, -truth)
	}
}

func TestCancellingStopsAtOnce(t *testing.T) {
	x, _ := flowtest.Curved(500, 1)
	ctx, cancel := context.WithCancel(t.Context())
	report, err := splineFlow(2, 0).Fit(ctx, x, nil, flows.Options{Epochs: 1e6, Progress: func(flows.Report) { cancel() }})
	if !errors.Is(err, context.Canceled) || report.Steps > 17 {
		t.Errorf("%v after %d steps", err, report.Steps)
	}
	if _, err := splineFlow(2, 0).LogDensity(ctx, x, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("scoring gives %v", err)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	x, _ := flowtest.Curved(20, 1)
	gap := slices.Clone(x[1])
	gap[6] = math.NaN()
	for want, c := range map[string]struct {
		x, given [][]float64
		options  flows.Options
	}{
		"takes 2 columns, not 1":       {x: x[:1]},
		"conditional on 0 columns":     {x: x, given: x},
		"column 2 has 5 rows":          {x: [][]float64{x[0], x[1][:5]}},
		"column 2 is NaN in row 7":     {x: [][]float64{x[0], gap}},
		"column 2 is constant":         {x: [][]float64{x[0], make([]float64, 20)}},
		"5 rows are too few":           {x: [][]float64{x[0][:5], x[1][:5]}},
		"0 rows are too few":           {x: [][]float64{nil, nil}},
		"1 weights for 20 rows":        {x: x, options: flows.Options{Weights: []float64{1}}},
		"row 1 has the weight -1":      {x: x, options: flows.Options{Weights: slices.Repeat([]float64{-1}, 20)}},
		"options must not be negative": {x: x, options: flows.Options{Epochs: -1}},
	} {
		if _, err := splineFlow(2, 0).Fit(t.Context(), c.x, c.given, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMinimizeFitsDrawsToADensity(t *testing.T) {
	flow := flows.New(1, 0, elementwise.New(1, elementwise.Affine{}))
	must(flows.Minimize(t.Context(), flows.Objective{Params: flow.Params(), Rows: 4096, Loss: func(rows *ad.Tensor) (*ad.Tensor, error) {
		x, logDensity, err := flow.Draw(rows.Tape(), rows.Cols(), nil)
		if err != nil {
			return nil, err
		}
		return logDensity.Add(x.Shift(-2).Square().Scale(2)), nil // the target is normal, with mean 2 and deviation ½
	}}, flows.Options{Epochs: 40, Tuning: flows.Tuning{LearningRate: 0.05}}))
	if got := must(flow.FromNoise(t.Context(), [][]float64{{0, 1}}, nil))[0]; !floats.EqualApprox(got, []float64{2, 2.5}, 0.02) {
		t.Errorf("the noises 0 and 1 give %v", got)
	}
}
