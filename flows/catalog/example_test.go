package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
)

// Fit a flow by name, save it, and ask the copy for a median.
func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	var dose, response []float64
	for range 1000 {
		d := 10 * rng.Float64()
		dose, response = append(dose, d), append(response, 100+d*d+0.5*rng.NormFloat64())
	}
	model, err := catalog.New(catalog.Spec{Kind: "maf", Dim: 1, Context: 1})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := model.Fit(ctx, [][]float64{response}, [][]float64{dose}, flows.Options{}); err != nil {
		log.Fatal(err)
	}

	text, err := json.Marshal(model)
	if err != nil {
		log.Fatal(err)
	}
	var loaded catalog.Model
	if err := json.Unmarshal(text, &loaded); err != nil {
		log.Fatal(err)
	}

	median, err := loaded.FromNoise(ctx, [][]float64{{0}}, [][]float64{{5}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the median response to a dose of 5 is %.0f\n", median[0][0])
	// Output: the median response to a dose of 5 is 125
}
