package spline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/spline"
)

// A spline leaves values beyond its bound alone.
func Example() {
	flow := flows.New(1, 0, elementwise.New(1, spline.RationalQuadratic(8, 4)))
	y, _, err := flow.ToNoise(context.Background(), [][]float64{{-5, 7}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", y[0])
	// Output: [-5.000 7.000]
}
