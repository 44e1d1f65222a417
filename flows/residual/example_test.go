package residual_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/residual"
)

func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	options := residual.Options{Network: nn.LipschitzOptions{Hidden: []int{16, 16}, Activation: nn.CPila, Dense: true}}
	flow := flows.New(2, 0, flows.Chain{residual.NewBlock(2, 0, options, rng), residual.NewMonotone(2, 0, options, rng)})

	noise, _, err := flow.ToNoise(ctx, [][]float64{{0.5}, {-1.25}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	x, err := flow.FromNoise(ctx, noise, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.9f\n", x)
	// Output: [[0.500000000] [-1.250000000]]
}
