package scm

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/dag"
)

// A Block joins the noises of variables that share hidden causes.
type Block struct {
	Members []string `json:"members"`
	// Correlation is the matrix of the members' noises, row by row.
	Correlation []float64 `json:"correlation"`
}

// A block is a Block with its place in the model.
type block struct {
	Block
	members []int
	joint   *distmv.Normal
}

func (m *Model) join(blocks []Block) error {
	for _, b := range blocks {
		placed, err := m.place(b)
		if err != nil {
			return fmt.Errorf("the block of %q: %w", b.Members, err)
		}
		var edges []dag.Edge
		for a, from := range b.Members {
			for k, to := range b.Members[:a] {
				if b.Correlation[a*len(b.Members)+k] != 0 {
					edges = append(edges, dag.Edge{From: from, To: to, Kind: dag.Bidirected})
				}
			}
		}
		if m.graph, err = m.graph.With(edges...); err != nil {
			return err
		}
		m.blocks = append(m.blocks, placed)
	}
	return nil
}

func (m *Model) place(b Block) (block, error) {
	placed, size := block{Block: b}, len(b.Members)
	for _, name := range b.Members {
		j, err := m.Index(name)
		if err != nil {
			return block{}, err
		}
		if m.nodes[j].inBlock || m.nodes[j].Mechanism.Noises() != 1 {
			return block{}, fmt.Errorf("%q must have a single noise and be in no other block", name)
		}
		m.nodes[j].inBlock = true
		placed.members = append(placed.members, j)
	}
	if size < 2 || len(b.Correlation) != size*size {
		return block{}, errors.New("it needs two or more members and a square matrix of that size")
	}
	var ok bool
	if placed.joint, ok = distmv.NewNormal(make([]float64, size), mat.NewSymDense(size, slices.Clone(b.Correlation)), nil); !ok {
		return block{}, errors.New("its correlations are not positive definite")
	}
	return placed, nil
}

// mix turns the members' independent noises into joint ones, in place.
func (b *block) mix(noise [][][]float64) {
	b.eachRow(noise, func(i int, row []float64) {
		b.joint.TransformNormal(row, row)
		for k, j := range b.members {
			noise[j][0][i] = row[k]
		}
	})
}

// addLogRatio adds the log of the noises' joint density over their density if independent.
func (b *block) addLogRatio(out []float64, noise [][][]float64) {
	b.eachRow(noise, func(i int, row []float64) {
		out[i] += b.joint.LogProb(row) + floats.Dot(row, row)/2 + float64(len(row))*normal.LogRoot2Pi
	})
}

func (b *block) eachRow(noise [][][]float64, visit func(i int, row []float64)) {
	row := make([]float64, len(b.members))
	for i := range noise[b.members[0]][0] {
		for k, j := range b.members {
			row[k] = noise[j][0][i]
		}
		visit(i, row)
	}
}
