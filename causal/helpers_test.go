package causal_test

import (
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
