package lowrank_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/lowrank"
	"github.com/causalflow/causalflow/flows/nn"
)

// The three kinds of layer chain like any others.
func Example() {
	rng := rand.New(rand.NewPCG(1, 2))
	flow := flows.New(4, 0, flows.Chain{
		lowrank.NewPlanar(4, 0, nn.Options{}, rng),
		lowrank.NewRadial(4, 0, nn.Options{}, rng),
		lowrank.NewSylvester(lowrank.Orthogonal(4, 2, rng), 0, nn.Options{}, rng),
	})
	x, err := flow.Sample(context.Background(), 10, nil, rng)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(x), "columns of", len(x[0]))
	// Output: 4 columns of 10
}
