package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/indep"
)

func TestRandomGraphsShowTheirEdgesAndHideTheirOrder(t *testing.T) {
	for _, form := range []Form{LinearGaussian, LinearNonGaussian, Additive, LocationScale, Interacting, PostNonlinear, Entangled} {
		data, graph, err := RandomGraph(rand.New(rand.NewPCG(1, 1)), form, 6, 3, 1000)
		if err != nil || len(graph.Edges()) != 3 {
			t.Fatalf("%s: graph %v, error %v", form, graph, err)
		}
		sides := map[string]*indep.Side{}
		for _, column := range data.Columns() {
			x, _ := column.Numbers()
			if sd := stat.StdDev(x, nil); math.Abs(sd-1) > 1e-9 {
				t.Errorf("%s: %s has spread %v", form, column.Name(), sd)
			}
			sides[column.Name()] = indep.Numbers(x)
		}
		for a := range sides {
			for b := range sides {
				related := slices.ContainsFunc(graph.Ancestors(a), func(v string) bool { return slices.Contains(graph.Ancestors(b), v) })
				p := indep.Test(sides[a], sides[b]).P
				if !related && p < 1e-4 || slices.Contains(graph.Parents(b), a) && p > 1e-4 {
					t.Errorf("%s: in %v, %s and %s have p = %v", form, graph, a, b, p)
				}
			}
		}
	}
	if _, _, err := RandomGraph(rand.New(rand.NewPCG(1, 1)), Additive, 3, 4, 100); err == nil {
		t.Error("three variables were given four edges")
	}
}
