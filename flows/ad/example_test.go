package ad_test

import (
	"fmt"
	"log"

	"github.com/causalflow/causalflow/flows/ad"
)

func Example() {
	tape := ad.NewTape(ad.Float64)
	x := tape.Watch(tape.New(1, 3, []float64{1, 2, 3}))
	if err := tape.Backward(x.Square().Add(x)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Grad().Values())
	// Output: [3 5 7]
}
