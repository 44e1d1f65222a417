package multiscale_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/multiscale"
	"github.com/causalflow/causalflow/flows/nn"
)

// An image is a row, with a column for each pixel of each channel.
func Example() {
	shape, rng := nn.Shape{Channels: 1, Height: 8, Width: 8}, rand.New(rand.NewPCG(1, 2))
	flow := flows.New(shape.Len(), 0, multiscale.Glow(shape, multiscale.Options{Steps: 2}, rng))
	images, err := flow.Sample(context.Background(), 3, nil, rng)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(images[0]), "images of", len(images), "pixels")
	// Output: 3 images of 64 pixels
}
