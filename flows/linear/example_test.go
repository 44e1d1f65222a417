package linear_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/linear"
)

// An orthogonal mixing keeps lengths and volumes.
func Example() {
	flow := flows.New(2, 0, linear.NewOrthogonal(2, rand.New(rand.NewPCG(1, 2))))
	y, logDet, err := flow.ToNoise(context.Background(), [][]float64{{3}, {4}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("length %.3f, volume %.3f\n", math.Hypot(y[0][0], y[1][0]), math.Exp(logDet[0]))
	// Output: length 5.000, volume 1.000
}
