package flowtest

import (
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
)

// Transformer checks a map of the line onto itself in element-wise, coupling and autoregressive layers.
func Transformer(t *testing.T, transformer flows.Transformer, options Options) {
	t.Helper()
	network := nn.Options{Hidden: []int{8}}
	check := func(form string, dim, context int, build func(*rand.Rand) flows.Bijector) {
		t.Run(form, func(t *testing.T) { Bijector(t, dim, context, build, options) })
	}
	check("element-wise", 1, 0, func(*rand.Rand) flows.Bijector { return elementwise.New(1, transformer) })
	check("conditional", 3, 2, func(rng *rand.Rand) flows.Bijector {
		return elementwise.NewConditional(3, 2, transformer, network, rng)
	})
	check("coupling", 3, 1, func(rng *rand.Rand) flows.Bijector {
		return coupling.New(coupling.Alternating(3, 0), 1, transformer, network, rng)
	})
	check("autoregressive", 3, 1, func(rng *rand.Rand) flows.Bijector {
		return autoregressive.New(autoregressive.Natural(3), 1, transformer, network, rng)
	})
}
