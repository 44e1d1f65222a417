package simulate

import (
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

// Farm is a model of fields. Growers irrigate more where it rains less, so
// irrigated fields do not look better, although water raises every yield.
func Farm() *scm.Model {
	return Must(
		scm.Equation("rain_mm", nil, func(_ []float64, noise float64) float64 {
			return 150 + 500*normal.CDF(noise)
		}),
		scm.Equation("irrigation_mm", []string{"rain_mm"}, func(p []float64, noise float64) float64 {
			return 110/(1+math.Exp((p[0]-400)/70)) + 90*math.Exp(0.4*noise)
		}),
		scm.Equation("yield_t", []string{"rain_mm", "irrigation_mm"}, func(p []float64, noise float64) float64 {
			return 9 / (1 + math.Exp((430-p[0]-p[1])/110)) * math.Exp(0.05*noise)
		}),
	)
}

// Must is [scm.New] for equations that are known to be sound. It panics if they are not.
func Must(nodes ...scm.Node) *scm.Model {
	model, err := scm.New(nodes)
	if err != nil {
		panic(err)
	}
	return model
}

// Rows samples a table from a model.
func Rows(model *scm.Model, n int, seed uint64) *table.Table {
	return model.Table(model.Sample(n, rand.New(rand.NewPCG(seed, 0))).Values)
}
