package coupling_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

func TestAlternatingMasksLetEveryDimensionConditionEveryOther(t *testing.T) {
	for dim := 2; dim <= 16; dim++ {
		seen := map[[2]int]bool{}
		for layer := range 8 {
			mask := coupling.Alternating(dim, layer)
			if !slices.Contains(mask, true) || !slices.Contains(mask, false) {
				t.Fatalf("layer %d of %d dimensions has the mask %v", layer, dim, mask)
			}
			for pair := range dim * dim {
				if i, j := pair/dim, pair%dim; mask[i] && !mask[j] {
					seen[[2]int{i, j}] = true
				}
			}
		}
		if len(seen) != dim*(dim-1) {
			t.Errorf("%d dimensions: %d ordered pairs meet", dim, len(seen))
		}
	}
}

func TestEveryConditionerConforms(t *testing.T) {
	for name, network := range map[string]nn.Options{
		"linear":      {},
		"weight norm": {Hidden: []int{6, 5}, WeightNorm: true, Activation: nn.SiLU},
		"one-blob":    {Hidden: []int{6}, OneBlob: 4, Activation: nn.Tanh},
	} {
		t.Run(name, func(t *testing.T) {
			flowtest.Bijector(t, 4, 1, func(rng *rand.Rand) flows.Bijector {
				return coupling.New(coupling.Mask{true, false, false, true}, 1, elementwise.Affine{}, network, rng)
			}, flowtest.Options{})
		})
	}
}
