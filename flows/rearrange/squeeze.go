package rearrange

import (
	"fmt"

	"github.com/causalflow/causalflow/flows/nn"
)

// Squeeze turns each 2×2 block of an image into one pixel with four times the
// channels (Dinh and others, 2017). It also returns the new shape.
func Squeeze(shape nn.Shape) (*Permutation, nn.Shape, error) {
	if shape.Height%2 != 0 || shape.Width%2 != 0 {
		return nil, shape, fmt.Errorf("an image of %d×%d pixels cannot be squeezed; both sides must be even", shape.Height, shape.Width)
	}
	small := nn.Shape{Channels: 4 * shape.Channels, Height: shape.Height / 2, Width: shape.Width / 2}
	return permute(shape.Len(), func(i int) int {
		channel, site := i/small.Sites(), i%small.Sites()
		row, col := 2*(site/small.Width)+channel/2%2, 2*(site%small.Width)+channel%2
		return channel/4*shape.Sites() + row*shape.Width + col
	}), small, nil
}
