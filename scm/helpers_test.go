package scm_test

import (
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/scmtest"
)

var (
	chain   = scmtest.Chain
	fit     = scmtest.Fit
	numbers = scmtest.Numbers
	derived = scmtest.Derived
	near    = scmtest.Near
	refused = scmtest.Refused
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// slope is the fitted mean's rise for a variable with one parent, from -1 to 1, per unit.
func slope(model *scm.Model, name string) float64 {
	mean := make([]float64, 2)
	model.Node(must(model.Index(name))).Mechanism.Given([][]float64{{-1, 1}}, 2).Mean(mean)
	return (mean[1] - mean[0]) / 2
}
