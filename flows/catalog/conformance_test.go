package catalog

import (
	"fmt"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/flowtest"
)

// allowances loosen the suite for the kinds that are only as exact as their solvers.
var allowances = map[string]flowtest.Options{
	"cnf": solved, "ffjord": solved, "rnode": solved,
}

var solved = flowtest.Options{Tolerance: 1e-6, Grid: 80}

func mustBuild(t testing.TB, spec Spec) *Model {
	t.Helper()
	model, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestEveryKindConforms(t *testing.T) {
	for _, kind := range Kinds() {
		for _, size := range [][2]int{{1, 2}, {2, 0}, {5, 2}} {
			spec := Spec{Kind: kind.Name, Dim: size[0], Context: size[1], Layers: 2, Hidden: []int{7, 6}, Bins: 4}
			if mustBuild(t, spec).Padding > 0 {
				continue // not a bijection
			}
			t.Run(fmt.Sprintf("%s/%d given %d", kind.Name, spec.Dim, spec.Context), func(t *testing.T) {
				flowtest.Flow(t, func() *flows.Flow { return mustBuild(t, spec).Flow }, allowances[kind.Name])
			})
		}
	}
}
