package autoregressive_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/spline"
)

// A layer whose mask is the chain 0 -> 1 -> 2.
func Example() {
	order, err := autoregressive.Graph([][]int{nil, {0}, {1}})
	if err != nil {
		log.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	flow := flows.New(3, 0, autoregressive.New(order, 0, spline.RationalQuadratic(8, 4), nn.Options{}, rng))
	x, err := flow.Sample(context.Background(), 100, nil, rng)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(x), "columns of", len(x[0]))
	// Output: 3 columns of 100
}
