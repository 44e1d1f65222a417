package dag_test

import (
	"fmt"
	"log"

	"github.com/causalflow/causalflow/scm/dag"
)

func Example() {
	graph, err := dag.Parse("age -> smoking, cancer; smoking -> tar -> cancer; smoking <-> cancer")
	if err != nil {
		log.Fatal(err)
	}
	route, err := graph.Identify([]string{"smoking"}, "cancer")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Order())
	fmt.Println(route)
	fmt.Println(route.Assumptions[0])
	// Output:
	// [age smoking tar cancer]
	// front door (tar), adjusting for age
	// The whole effect of smoking on cancer passes through tar.
}
