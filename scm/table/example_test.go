package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/causalflow/causalflow/scm/table"
)

func Example() {
	const export = `Fleet report

id;weight;origin
007;1.204,5;Japan
012;987,25;usa
`
	cars, err := table.Read(strings.NewReader(export), "cars.csv")
	if err != nil {
		log.Fatal(err)
	}
	weight, err := cars.Column("weight")
	if err != nil {
		log.Fatal(err)
	}
	values, err := weight.Numbers()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(values, cars.Warnings())

	values[1] -= 100
	if err := table.WriteFile("-", cars.With(weight.Replace(values))); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [1204.5 987.25] [cars.csv: skipped line 1, above the table: "Fleet report"]
	// id,weight,origin
	// 007,1204.5,Japan
	// 012,887.25,usa
}
