package nn

import (
	"slices"
	"testing"

	"github.com/causalflow/causalflow/flows/ad"
)

func TestPatches(t *testing.T) {
	causal, _ := Causal(4, 2)
	graph, _ := Graph([][]int{{1, 2}, {0}, {0}, nil})
	for stencil, others := range map[*Stencil][]float64{
		MaskedWindow(Shape{Height: 2, Width: 2}, 1): {0, 0, 0, 1, 0, 0, 1, 2, 0, 0, 2, 0, 0, 1, 0, 3},
		causal: {0, 0, 1, 2},
		graph:  {2.5, 1, 1, 0},
	} {
		x := []float64{1, 2, 3, 4}
		if got, want := stencil.Patches(ad.NewTape(ad.Float64).New(1, 4, x)).Values(), slices.Concat(x, others); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestBadStencilsAreRefused(t *testing.T) {
	_, present := Causal(4, 0)
	_, loop := Graph([][]int{{0}})
	_, outside := Graph([][]int{{1}})
	if present == nil || loop == nil || outside == nil {
		t.Error(present, loop, outside)
	}
}
