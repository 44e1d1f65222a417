package continuous_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/continuous"
)

func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	x := make([][]float64, 2)
	for range 500 {
		v := rng.NormFloat64()
		x[0], x[1] = append(x[0], v), append(x[1], v*v+0.3*rng.NormFloat64())
	}
	flow := flows.New(2, 0, continuous.New(2, 0, continuous.Options{Hidden: []int{16, 16}, Kinetic: 0.01}, rng))
	if _, err := flow.Fit(ctx, x, nil, flows.Options{Epochs: 60, Tuning: flows.Tuning{LearningRate: 0.05}}); err != nil {
		log.Fatal(err)
	}
	logDensity, err := flow.LogDensity(ctx, [][]float64{{1.5, 0}, {2.25, 2.25}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("on the parabola is likelier than inside it:", logDensity[0] > logDensity[1]+3)
	// Output: on the parabola is likelier than inside it: true
}
