package nn

import (
	"math/rand/v2"
	"sort"

	"github.com/causalflow/causalflow/flows/ad"
)

// A MADE is a perceptron masked so that the outputs for a variable depend only
// on the context and on earlier variables (Germain and others, 2015).
//
// Its inputs are the context and then the variables. Its outputs are those of
// the first variable, then those of the second, and so on. Hidden units are in
// the same order, so the masks are block triangular, and their zeros cost nothing.
type MADE struct {
	MLP
	shape Masking
	ends  [][]int // ends[l][v] counts the units of layer l that belong to variables up to v
}

// Masking gives the size of a MADE and the dependence that it allows.
type Masking struct {
	Variables, Context int

	// Outputs is the number of outputs for each variable.
	Outputs int

	// Parents, if set, lists for each variable the only earlier ones that it may depend on.
	Parents [][]int
}

// NewMADE returns a masked network with random weights. A hidden layer is
// widened if need be, to one unit for each variable that has any input.
func NewMADE(shape Masking, options Options, rng *rand.Rand) *MADE {
	m := &MADE{MLP: MLP{blobs: oneBlob(options.OneBlob)}, shape: shape}
	sees, covers := shape.relations()
	blob := m.blobs.width()
	inputs := (shape.Context + shape.Variables) * blob
	feeds := func(v, input int) bool { return input/blob < shape.Context || sees(v, input/blob-shape.Context) }
	add := func(owners []int) {
		m.layers = append(m.layers, newDense(inputs, len(owners), func(to, from int) bool { return feeds(owners[to], from) }, options, rng))
		ends := make([]int, shape.Variables)
		for v := range ends {
			ends[v] = sort.SearchInts(owners, v+1)
		}
		m.ends = append(m.ends, ends)
		inputs, feeds = len(owners), func(v, unit int) bool { return covers(v, owners[unit]) }
	}
	var all, dependent []int
	for v := range shape.Variables {
		all = append(all, v)
		if shape.Context > 0 || shape.Parents == nil && v > 0 || shape.Parents != nil && len(shape.Parents[v]) > 0 {
			dependent = append(dependent, v)
		}
	}
	for _, width := range options.Hidden {
		if len(dependent) > 0 {
			add(shareOut(max(width, len(dependent)), dependent))
		}
	}
	options.Activation = none
	add(shareOut(shape.Variables*shape.Outputs, all))
	return m
}

// shareOut gives each of the units an owner, evenly and in order.
func shareOut(units int, variables []int) []int {
	owners := make([]int, units)
	for i := range owners {
		owners[i] = variables[i*len(variables)/units]
	}
	return owners
}

// relations tell whether variable v may see variable u, and whether it may use u's hidden units.
func (s Masking) relations() (sees, covers func(v, u int) bool) {
	if s.Parents == nil {
		return func(v, u int) bool { return u < v }, func(v, u int) bool { return u <= v }
	}
	n := s.Variables
	parent, superset := make([]bool, n*n), make([]bool, n*n)
	for v, parents := range s.Parents {
		for _, u := range parents {
			parent[v*n+u] = u < v
		}
		for u := range v + 1 {
			superset[v*n+u] = true
			for _, w := range s.Parents[u] {
				superset[v*n+u] = superset[v*n+u] && parent[v*n+w]
			}
		}
	}
	return func(v, u int) bool { return parent[v*n+u] }, func(v, u int) bool { return superset[v*n+u] }
}

// Unroll runs the network while its inputs are still being found. It passes
// each variable's outputs in turn to next, which returns that variable's value
// as one row. Every unit is computed once, so the whole costs one Apply. The
// context may be nil. Tensors that next makes may be released when it returns.
func (m *MADE) Unroll(t *ad.Tape, cols int, context *ad.Tensor, next func(v int, outputs *ad.Tensor) (*ad.Tensor, error)) error {
	inputs := make([]*ad.Tensor, 0, 8) // of each layer
	for _, layer := range m.layers {
		inputs = append(inputs, t.Empty(layer.weights.Cols(), cols))
	}
	blob := m.blobs.width()
	known := m.shape.Context * blob
	if known > 0 {
		inputs[0].Slice(0, known).Assign(m.blobs.encode(context))
	}
	for v := range m.shape.Variables {
		mark := t.Mark()
		value, err := next(v, m.advance(v, inputs, known))
		if err != nil {
			return err
		}
		inputs[0].Slice(known, known+blob).Assign(m.blobs.encode(value))
		known += blob
		t.Release(mark)
	}
	return nil
}

// advance computes variable v's units in every layer, and returns those of the last.
func (m *MADE) advance(v int, inputs []*ad.Tensor, known int) *ad.Tensor {
	var units *ad.Tensor
	for l, layer := range m.layers {
		from, to := 0, m.ends[l][v]
		if v > 0 {
			from = m.ends[l][v-1]
		}
		units = layer.units(inputs[l].Slice(0, known), from, to, nil)
		if l+1 < len(inputs) {
			inputs[l+1].Slice(from, to).Assign(units)
		}
		known = to
	}
	return units
}
