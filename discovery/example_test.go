package discovery_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/table"
)

// fields simulates rain -> growth -> harvest.
func fields() *table.Table {
	rng := rand.New(rand.NewPCG(1, 2))
	rain, growth, harvest := make([]float64, 500), make([]float64, 500), make([]float64, 500)
	for i := range rain {
		rain[i] = 60 + 15*rng.NormFloat64()
		growth[i] = 10 - (rain[i]-65)*(rain[i]-65)/200 + rng.NormFloat64()
		harvest[i] = math.Tanh(growth[i]-9) + rng.NormFloat64()/4
	}
	data, err := table.New(table.NumberColumn("harvest", harvest), table.NumberColumn("growth", growth), table.NumberColumn("rain", rain))
	if err != nil {
		log.Fatal(err)
	}
	return data
}

func ExampleGraph() {
	found, err := discovery.Graph(context.Background(), fields(), discovery.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range found.Edges {
		fmt.Println(e.From, "->", e.To, "decided:", e.Decided)
	}
	// Output:
	// growth -> harvest decided: true
	// rain -> growth decided: true
}

func ExamplePair() {
	result, err := discovery.Pair(context.Background(), fields(), "growth", "rain", discovery.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Edge.From, "->", result.Edge.To)
	// Output: decided rain -> growth
}
