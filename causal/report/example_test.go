package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/simulate"
)

func Example() {
	ctx := context.Background()
	fields := simulate.Rows(simulate.Farm(), 200, 1) // or table.ReadFile("fields.csv")
	graph, err := dag.Parse("rain_mm -> irrigation_mm")
	if err != nil {
		log.Fatal(err)
	}
	analysis, err := report.New(ctx, fields, report.Options{Graph: graph})
	if err != nil {
		log.Fatal(err)
	}
	var page strings.Builder
	if err := analysis.Write(ctx, &page); err != nil { // or analysis.WriteFile(ctx, "fields.html")
		log.Fatal(err)
	}
	fmt.Println("charts are inline:", strings.Contains(page.String(), "<svg"))
	// Output: charts are inline: true
}
