package flows_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/spline"
)

// A flow built by hand learns that y is near x².
func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	for range 1000 {
		v := rng.NormFloat64()
		x, y = append(x, v), append(y, v*v+0.3*rng.NormFloat64())
	}

	transformer := flows.Stack{elementwise.Affine{}, spline.RationalQuadratic(8, 4)}
	var layers flows.Chain
	for i := range 2 {
		layers = append(layers, coupling.New(coupling.Alternating(2, i), 0, transformer, nn.Options{Hidden: []int{16}}, rng))
	}
	flow := flows.New(2, 0, layers)
	if _, err := flow.Fit(ctx, [][]float64{x, y}, nil, flows.Options{}); err != nil {
		log.Fatal(err)
	}

	scores, err := flow.LogDensity(ctx, [][]float64{{1.5, 1.5}, {2.25, 0}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("(1.5, 2.25) is far likelier than (1.5, 0):", scores[0] > scores[1]+5)
	// Output: (1.5, 2.25) is far likelier than (1.5, 0): true
}
