package causal

import (
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/indep"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/parallel"
)

const (
	// A fault must also be this large: with enough rows, any model fails a test.
	leastStrength = 0.002
	leastGap      = 0.02
)

func (e *exam) testMechanisms(ctx context.Context) ([]MechanismTest, error) {
	var tested []int
	count := 0
	for j, noise := range e.noise {
		if noise != nil {
			tested, count = append(tested, j), count+1+len(e.model.Node(j).Parents)
		}
	}
	tests, level := make([]MechanismTest, len(tested)), falseAlarms/float64(count)
	return tests, parallel.For(ctx, len(tested), func(k int) error {
		j := tested[k]
		node, t := e.model.Node(j), &tests[k]
		*t = calibrate(e.noise[j], level)
		t.Variable, t.ParentP = node.Name, 1
		var worst indep.Result
		for _, parent := range node.Parents {
			// A hidden cause may tie the noise to a parent by design.
			if result := indep.Test(e.noiseSide[j], e.valueSide[e.index(parent)]); !e.confounded(node.Name) && (t.Parent == "" || result.Z > worst.Z) {
				worst, t.Parent, t.ParentP = result, parent, result.P
			}
		}
		t.MissesParent = t.ParentP < level && worst.Strength > leastStrength
		return nil
	})
}

// calibrate compares noise with the standard normal by Kolmogorov's distance.
func calibrate(noise [][]float64, level float64) MechanismTest {
	var t MechanismTest
	z := slices.Concat(noise...)
	slices.Sort(z)
	n, gap := float64(len(z)), 0.0
	for i := range z {
		u := normal.CDF(z[i])
		gap = max(gap, u-float64(i)/n, float64(i+1)/n-u)
		t.Within50 += array.Indicator(math.Abs(u-0.5) <= 0.25) / n
		t.Within90 += array.Indicator(math.Abs(u-0.5) <= 0.45) / n
	}
	// The Dvoretzky-Kiefer-Wolfowitz bound holds at any size, and is tight where it is small.
	t.CalibrationP = min(1, 2*math.Exp(-2*n*gap*gap))
	t.Miscalibrated = t.CalibrationP < level && gap > leastGap
	return t
}
