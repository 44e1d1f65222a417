package autoregressive_test

import (
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

func TestCausalConvolutionsConform(t *testing.T) {
	stencil, err := nn.Causal(6, 1, 4)
	if err != nil {
		t.Fatal(err)
	}
	for _, network := range []nn.Options{{}, {Hidden: []int{5, 4}, WeightNorm: true}} {
		flowtest.Bijector(t, 3*6, 1, func(rng *rand.Rand) flows.Bijector {
			layer, err := autoregressive.NewConvolutional(stencil, 3, 1, elementwise.Affine{}, network, rng)
			if err != nil {
				t.Fatal(err)
			}
			return layer
		}, flowtest.Options{})
	}
}

func TestAStencilThatLooksAheadIsRefused(t *testing.T) {
	window := nn.Window(nn.Shape{Height: 2, Width: 2}, 1)
	if _, err := autoregressive.NewConvolutional(window, 1, 0, elementwise.Affine{}, nn.Options{}, nil); err == nil {
		t.Error("a whole window was accepted")
	}
}
