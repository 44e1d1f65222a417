package simulate_test

import (
	"fmt"

	"github.com/causalflow/causalflow/scm/simulate"
)

func ExampleRows() {
	fields := simulate.Rows(simulate.Farm(), 500, 1)
	fmt.Println(fields.Rows(), fields.Names())
	// Output: 500 [rain_mm irrigation_mm yield_t]
}
