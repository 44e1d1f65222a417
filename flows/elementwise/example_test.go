package elementwise_test

import (
	"context"
	"fmt"
	"log"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/elementwise"
)

// A fixed map, and its log-determinant.
func Example() {
	flow := flows.New(1, 0, elementwise.New(1, elementwise.Exp{}))
	y, logDet, err := flow.ToNoise(context.Background(), [][]float64{{0, 1}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", y[0], logDet)
	// Output: [1.000 2.718] [0.000 1.000]
}
