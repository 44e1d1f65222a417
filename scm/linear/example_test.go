package linear_test

import (
	"context"
	"fmt"
	"log"

	"github.com/causalflow/causalflow/scm/linear"
	"github.com/causalflow/causalflow/scm/table"
)

func Example() {
	data, err := table.ReadFile("testdata/path.csv")
	if err != nil {
		log.Fatal(err)
	}
	spec, err := linear.Parse(`
		m1 ~ a*x + w
		y ~ b*m1 + x
		indirect := a*b`)
	if err != nil {
		log.Fatal(err)
	}
	result, err := linear.Fit(context.Background(), data, spec, linear.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range result.Parameters {
		if p.Label != "" {
			fmt.Printf("%s %.3f (%.3f)\n", p.Label, p.Estimate, p.SE)
		}
	}
	// Output:
	// a 0.439 (0.046)
	// b 0.520 (0.054)
	// indirect 0.228 (0.034)
}
