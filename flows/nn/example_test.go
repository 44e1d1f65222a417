package nn_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A network takes a column for each observation.
func Example() {
	network := nn.NewMLP(2, 3, nn.Options{}, rand.New(rand.NewPCG(1, 2)))
	tape := ad.NewTape(ad.Float64)
	y := network.Apply(tape.New(2, 4, []float64{1, 2, 3, 4, 5, 6, 7, 8}))
	fmt.Println(y.Rows(), "outputs for", y.Cols(), "observations")
	// Output: 3 outputs for 4 observations
}
