package coupling_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
)

// Layers with alternating masks transform every dimension, and invert exactly.
func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	var layers flows.Chain
	for layer := range 2 {
		layers = append(layers, coupling.New(coupling.Alternating(2, layer), 0, elementwise.Affine{}, nn.Options{}, rng))
	}
	flow := flows.New(2, 0, layers)
	x, err := flow.FromNoise(ctx, [][]float64{{0.5}, {-1}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	noise, _, err := flow.ToNoise(ctx, x, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", noise)
	// Output: [[0.500000] [-1.000000]]
}
