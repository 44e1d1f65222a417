package mechanism_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/scm/mechanism"
)

func Example() {
	dose := mechanism.Column{Variable: mechanism.Variable{Name: "dose", Type: mechanism.Continuous}}
	relief := mechanism.Column{Variable: mechanism.Variable{Name: "relief", Type: mechanism.Continuous}}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		given := rng.NormFloat64()
		dose.Data = append(dose.Data, given)
		relief.Data = append(relief.Data, 3*given+rng.NormFloat64())
	}
	equation, err := mechanism.Fit(context.Background(), relief, []mechanism.Column{dose}, mechanism.Options{})
	if err != nil {
		log.Fatal(err)
	}

	// One row had a relief of 1 at no dose. Find its noise, and keep that at a dose of 1.
	noise, value := [][]float64{{0}}, []float64{1}
	equation.Given([][]float64{{0}}, 1).Abduct(noise, value)
	equation.Given([][]float64{{1}}, 1).Generate(value, noise)
	fmt.Printf("%.0f\n", value[0])
	// Output: 4
}
