package density_test

import (
	"context"
	"fmt"
	"log"

	"github.com/causalflow/causalflow/scm/density"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

func Example() {
	ctx := context.Background()
	fields := simulate.Rows(simulate.Farm(), 300, 1) // or table.ReadFile("fields.csv")
	model, err := density.Fit(ctx, fields, density.Options{Columns: []string{"rain_mm", "irrigation_mm"}})
	if err != nil {
		log.Fatal(err)
	}
	dry, err := table.New(table.NumberColumn("rain_mm", []float64{200, 200}), table.NumberColumn("irrigation_mm", []float64{190, 60}))
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Score(ctx, dry)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("a dry field is more often watered well:", scores.LogDensity[0] > scores.LogDensity[1])
	// Output: a dry field is more often watered well: true
}
