package catalog

import (
	"runtime/debug"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/internal/simd"
)

// transformerKinds are those built from a monotone map and a perceptron.
var transformerKinds = []recipe{
	nice, realNVP, flowPlusPlus, maf, iaf, sumOfSquares,
	linearSpline, quadraticSpline, cubicSpline, linearRationalSpline, nsf, nsfCoupling,
}

func TestDefaultsFitACurvedDensity(t *testing.T) {
	if testing.Short() || simd.Kernels() == "go" {
		t.Skip("so many fits take too long")
	}
	x, _ := flowtest.Curved(3000, 1)
	fresh, truth := flowtest.Curved(5000, 2)
	for _, kind := range slices.Concat(transformerKinds, []recipe{glow, planar, radial, sylvesterCayley, sylvesterGeneral}) {
		model := mustBuild(t, Spec{Kind: kind.Name, Dim: 2})
		if _, err := model.Fit(t.Context(), x, nil, flows.Options{}); err != nil {
			t.Fatal(err)
		}
		logDensity, err := model.LogDensity(t.Context(), fresh, nil)
		if err != nil {
			t.Fatal(err)
		}
		gap := truth - stat.Mean(logDensity, nil)
		if t.Logf("%s is %.3f nats from the truth", kind.Name, gap); !(gap < 0.05 && gap > -0.01) {
			t.Fail()
		}
	}
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
	x, _ := flowtest.Curved(100, 1)
	for _, kind := range transformerKinds {
		model, tape := mustBuild(t, Spec{Kind: kind.Name, Dim: 2}), ad.NewTape(ad.Float32)
		tape.TrackParams = true
		step := func() {
			tape.Reset()
			logDensity, err := model.Score(tape.Load(x, 0, 100), nil)
			if err != nil || tape.Backward(logDensity) != nil {
				t.Fatal(err)
			}
		}
		step()
		if count := testing.AllocsPerRun(5, step); count > 0 {
			t.Errorf("%s makes %v allocations", kind.Name, count)
		}
	}
}
