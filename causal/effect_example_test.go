package causal_test

import (
	"context"
	"fmt"
	"log"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm/dag"
)

func ExampleEffect() {
	data := simulated(5000, varied) // The true effect is 2.
	graph, err := dag.Parse("x -> t; x -> y; t -> y")
	if err != nil {
		log.Fatal(err)
	}
	result, err := causal.Effect(context.Background(), data, graph, causal.EffectOptions{Treatment: "t", Outcome: "y"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f, %s, by the %s through %v\n", result.Value, result.Method, result.Route, result.AdjustedFor)
	// Output: 2.0, doubly robust, by the back door through [x]
}
