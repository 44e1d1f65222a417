package rearrange_test

import (
	"fmt"
	"log"

	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/rearrange"
)

// Squeezing trades height and width for channels.
func Example() {
	_, squeezed, err := rearrange.Squeeze(nn.Shape{Channels: 3, Height: 8, Width: 8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", squeezed)
	// Output: {Channels:12 Height:4 Width:4}
}
