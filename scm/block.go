package scm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/dag"
)

// A Block joins the noises of variables that share hidden causes. The noises,
// in the members' order, are L·u, where L·Lᵀ is Correlation and u has the
// density of Flow or, without one, is standard normal.
type Block struct {
	Members []string `json:"members"`
	// Correlation is the matrix of the members' noises, row by row.
	Correlation []float64      `json:"correlation"`
	Flow        *catalog.Model `json:"flow,omitempty"`
	// Links are the pairs that the graph joins by <->. If nil, they are those that correlate.
	Links [][2]string `json:"links,omitempty"`
	// Vector names the variable whose columns the members are, if they are one.
	// They then have the same parents, and Flow is conditional on those.
	Vector string `json:"vector,omitempty"`
}

// A block is a Block with its place in the model.
type block struct {
	Block
	members []int
	dims    int
	root    *mat.TriDense // L
	given   []feature
}

// Blocks returns the sets of variables whose noises are joined.
func (m *Model) Blocks() []Block {
	blocks := make([]Block, len(m.blocks))
	for k, b := range m.blocks {
		blocks[k] = b.Block
	}
	return blocks
}

func (m *Model) join(blocks []Block) error {
	for _, b := range blocks {
		placed, err := m.place(b)
		if err == nil {
			m.graph, err = m.graph.With(b.edges()...)
		}
		if err != nil {
			return fmt.Errorf("the block of %q: %w", b.Members, err)
		}
		m.blocks = append(m.blocks, placed)
	}
	return nil
}

func (b Block) edges() (edges []dag.Edge) {
	for _, link := range b.Links {
		edges = append(edges, dag.Edge{From: link[0], To: link[1], Kind: dag.Bidirected})
	}
	for a, from := range b.Members {
		for k, to := range b.Members[:a] {
			if b.Links == nil && b.Correlation[a*len(b.Members)+k] != 0 {
				edges = append(edges, dag.Edge{From: from, To: to, Kind: dag.Bidirected})
			}
		}
	}
	return edges
}

func (m *Model) place(b Block) (*block, error) {
	placed := &block{Block: b}
	for _, name := range b.Members {
		j, err := m.Index(name)
		if err != nil {
			return nil, err
		}
		n := &m.nodes[j]
		if noises := n.Mechanism.Noises(); n.block != nil || noises == 0 || noises > 1 && b.Links == nil {
			return nil, fmt.Errorf("%q must have a single noise and be in no other block", name)
		}
		n.block, placed.members, placed.dims = placed, append(placed.members, j), placed.dims+n.Mechanism.Noises()
	}
	if len(b.Members) < 2 || len(b.Correlation) != placed.dims*placed.dims {
		return nil, errors.New("it needs two or more members and a square matrix with a row for each noise")
	}
	if slices.ContainsFunc(b.Links, func(l [2]string) bool { return !slices.Contains(b.Members, l[0]) || !slices.Contains(b.Members, l[1]) }) {
		return nil, errors.New("one of its links leaves it")
	}
	if err := placed.factorise(); err != nil {
		return nil, err
	}
	if err := m.condition(placed); err != nil {
		return nil, err
	}
	if f := b.Flow; f != nil && (f.Flow == nil || f.Dim() != placed.dims || f.Context() != len(placed.given) || f.Padding > 0) {
		return nil, errors.New("its flow must be a bijection of its noises")
	}
	return placed, nil
}

func (b *block) factorise() error {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(mat.NewSymDense(b.dims, b.Correlation)) {
		return errors.New("its correlations are not positive definite")
	}
	b.root = new(mat.TriDense)
	cholesky.LTo(b.root)
	return nil
}

// noises gathers the members' noises, without copying them.
func (b *block) noises(all [][][]float64) [][]float64 {
	return slices.Concat(array.Pick(all, b.members)...)
}

// whitened returns L⁻¹ times the noises.
func (b *block) whitened(noises [][]float64) [][]float64 {
	white := make([][]float64, b.dims)
	for a := range white {
		white[a] = slices.Clone(noises[a])
		for k := range a {
			floats.AddScaled(white[a], -b.root.At(a, k), white[k])
		}
		floats.Scale(1/b.root.At(a, a), white[a])
	}
	return white
}

// mix turns independent noises into joint ones, in place. Only a vector reads the values.
func (b *block) mix(noises [][]float64, values Values) (err error) {
	white := noises
	if b.Flow != nil {
		// A batch is too short to need stopping.
		if white, err = b.Flow.FromNoise(context.Background(), noises, b.context(values)); err != nil {
			return b.failed(err)
		}
	}
	for a := b.dims - 1; a >= 0; a-- {
		floats.ScaleTo(noises[a], b.root.At(a, a), white[a])
		for k := range a {
			floats.AddScaled(noises[a], b.root.At(a, k), white[k])
		}
	}
	return nil
}

// addLogRatio adds the log of the noises' joint density over their density if independent.
func (b *block) addLogRatio(out []float64, noises [][]float64, values Values) error {
	white := b.whitened(noises)
	for a, noise := range noises {
		floats.AddConst(-math.Log(b.root.At(a, a)), out)
		addLogPDF(out, -1, noise)
		if b.Flow == nil {
			addLogPDF(out, 1, white[a])
		}
	}
	if b.Flow == nil {
		return nil
	}
	density, err := b.Flow.LogDensity(context.Background(), white, b.context(values))
	if err != nil {
		return b.failed(err)
	}
	floats.Add(out, density)
	return nil
}

func addLogPDF(out []float64, sign float64, z []float64) {
	for i := range out {
		out[i] += sign * normal.LogPDF(z[i])
	}
}

func (b *block) failed(err error) error {
	return fmt.Errorf("the %s flow of %q failed, so fit with another --block-flow: %w", b.Flow.Spec.Kind, b.Members, err)
}
