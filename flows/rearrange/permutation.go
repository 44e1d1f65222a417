// Package rearrange has the layers that move dimensions about without changing them.
package rearrange

import (
	"fmt"
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Permutation reorders the dimensions.
type Permutation struct{ forward, inverse []int }

// NewPermutation returns the layer whose output i is its input order[i].
func NewPermutation(order []int) (*Permutation, error) {
	for i, j := range slices.Sorted(slices.Values(order)) {
		if i != j {
			return nil, fmt.Errorf("a permutation must list each of 0 to %d once", len(order)-1)
		}
	}
	return permute(len(order), func(i int) int { return order[i] }), nil
}

// Reversal puts the dimensions in reverse order. It turns an image by half a circle, and reverses its channels.
func Reversal(dim int) *Permutation { return permute(dim, func(i int) int { return dim - 1 - i }) }

func permute(dim int, source func(i int) int) *Permutation {
	p := &Permutation{make([]int, dim), make([]int, dim)}
	for i := range dim {
		j := source(i)
		p.forward[i], p.inverse[j] = j, i
	}
	return p
}

// Forward implements flows.Bijector.
func (p *Permutation) Forward(x, _ *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return x.Gather(p.forward), x.Tape().Full(1, 1, 0), nil
}

// Inverse implements flows.Bijector.
func (p *Permutation) Inverse(y, _ *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return y.Gather(p.inverse), y.Tape().Full(1, 1, 0), nil
}

// Params implements flows.Bijector.
func (*Permutation) Params() []*ad.Param { return nil }
