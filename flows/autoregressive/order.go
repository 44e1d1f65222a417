package autoregressive

import (
	"fmt"
	"slices"
)

// An Order says which dimensions each may depend on.
type Order struct {
	sequence []int   // the dimension at each position
	position []int   // the reverse
	parents  [][]int // by position; nil allows all earlier ones
}

// Natural lets each dimension depend on all those with lower numbers.
func Natural(dim int) Order { return Alternating(dim, 0) }

// Alternating is the natural order for the even layers of a chain, and its reverse for the odd ones.
func Alternating(dim, layer int) Order {
	sequence := make([]int, dim)
	for j := range sequence {
		sequence[j] = j
	}
	if layer%2 == 1 {
		slices.Reverse(sequence)
	}
	return Order{sequence: sequence, position: sequence} // both orders are their own inverses
}

// Sequence lets each dimension depend on all those that are listed before it.
func Sequence(dimensions []int) (Order, error) {
	o := Order{sequence: slices.Clone(dimensions), position: slices.Repeat([]int{-1}, len(dimensions))}
	for position, j := range dimensions {
		if j < 0 || j >= len(dimensions) || o.position[j] >= 0 {
			return Order{}, fmt.Errorf("an order must list each of 0 to %d once, but has %d at position %d", len(dimensions)-1, j, position)
		}
		o.position[j] = position
	}
	return o, nil
}

// Graph lets dimension j depend only on parents[j]. One layer then has exactly
// the graph's independences; a chain of them lets every ancestor in.
func Graph(parents [][]int) (Order, error) {
	dim := len(parents)
	for j, own := range parents {
		if i := slices.IndexFunc(own, func(p int) bool { return p < 0 || p >= dim }); i >= 0 {
			return Order{}, fmt.Errorf("dimension %d has the parent %d, but the dimensions are 0 to %d", j, own[i], dim-1)
		}
	}
	o := Order{position: slices.Repeat([]int{-1}, dim)}
	unplaced := func(j int) bool { return o.position[j] < 0 }
	for len(o.sequence) < dim {
		before := len(o.sequence)
		for j, own := range parents {
			if unplaced(j) && !slices.ContainsFunc(own, unplaced) {
				o.place(j, own)
			}
		}
		if len(o.sequence) == before {
			return Order{}, fmt.Errorf("dimension %d is on a cycle or follows one; remove an edge", slices.Index(o.position, -1))
		}
	}
	return o, nil
}

func (o *Order) place(j int, parents []int) {
	positions := make([]int, len(parents))
	for i, parent := range parents {
		positions[i] = o.position[parent]
	}
	o.position[j] = len(o.sequence)
	o.sequence, o.parents = append(o.sequence, j), append(o.parents, positions)
}
