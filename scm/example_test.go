package scm_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/simulate"
)

func ExampleFit() {
	fields := simulate.Rows(simulate.Farm(), 1000, 1) // or table.ReadFile("fields.csv")
	graph, err := dag.Parse("rain_mm -> irrigation_mm -> yield_t; rain_mm -> yield_t")
	if err != nil {
		log.Fatal(err)
	}
	model, err := scm.Fit(context.Background(), fields, graph, scm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, node := range model.Nodes() {
		fmt.Println(node.Name, node.Type, node.Parents)
	}
	// Output:
	// rain_mm positive []
	// irrigation_mm positive [rain_mm]
	// yield_t positive [irrigation_mm rain_mm]
}

// A counterfactual in its three steps.
func ExampleModel_Abduct() {
	model, err := scm.New([]scm.Node{
		scm.Equation("price", nil, func(_ []float64, noise float64) float64 { return 10 + noise }),
		scm.Equation("sales", []string{"price"}, func(parents []float64, noise float64) float64 { return 100 - 4*parents[0] + noise }),
	})
	if err != nil {
		log.Fatal(err)
	}
	const price, sales = 0, 1
	facts := scm.Values{price: {10}, sales: {62}} // One row, which sold 2 more than expected.
	world, err := model.Abduct(context.Background(), facts, 1, rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		log.Fatal(err)
	}
	after, err := world.Predict(scm.Action{Variable: price, Scale: []float64{0}, Shift: []float64{12}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at a price of 12 it would have sold %.0f\n", after[sales][0])
	// Output: at a price of 12 it would have sold 54
}
