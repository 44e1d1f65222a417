package rearrange

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

func TestConformance(t *testing.T) {
	shuffle, err := NewPermutation([]int{2, 0, 3, 1})
	if err != nil {
		t.Fatal(err)
	}
	flowtest.Bijector(t, 4, 1, func(rng *rand.Rand) flows.Bijector {
		inner := elementwise.NewConditional(3, 1, elementwise.Affine{}, nn.Options{}, rng)
		return flows.Chain{shuffle, Split{Keep: 3, Layers: flows.Chain{inner, Reversal(3)}}}
	}, flowtest.Options{})
}

func TestSqueezeGathersBlocks(t *testing.T) {
	squeeze, shape, err := Squeeze(nn.Shape{Channels: 2, Height: 2, Width: 4})
	if err != nil || shape != (nn.Shape{Channels: 8, Height: 1, Width: 2}) {
		t.Fatal(shape, err)
	}
	y, _, _ := squeeze.Forward(ad.NewTape(ad.Float64).New(16, 1, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}), nil)
	if want := []float64{0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15}; !slices.Equal(y.Values(), want) {
		t.Errorf("got %v, want %v", y.Values(), want)
	}
}

func TestRefusals(t *testing.T) {
	if _, err := NewPermutation([]int{0, 2, 2}); err == nil {
		t.Error("a repeated dimension was accepted")
	}
	if _, _, err := Squeeze(nn.Shape{Channels: 1, Height: 3, Width: 4}); err == nil {
		t.Error("an odd side was accepted")
	}
}
