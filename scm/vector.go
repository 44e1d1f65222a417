package scm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// mostGivenLevels is the size past which a category shapes only a vector's columns, and not their flow.
const mostGivenLevels = 64

// ExpandVectors replaces each vector in the graph by its columns. They inherit
// its edges, and are joined among themselves by <->.
func ExpandVectors(graph *dag.Graph, vectors map[string][]string) (*dag.Graph, error) {
	if len(vectors) == 0 {
		return graph, nil
	}
	columnsOf := func(name string) []string {
		if columns, ok := vectors[name]; ok {
			return columns
		}
		return []string{name}
	}
	var names []string
	var edges []dag.Edge
	for _, name := range graph.Nodes() {
		names = append(names, columnsOf(name)...)
	}
	for _, vector := range slices.Sorted(maps.Keys(vectors)) {
		columns := vectors[vector]
		if err := checkVector(graph, vector, columns, names); err != nil {
			return nil, err
		}
		for a, from := range columns {
			for _, to := range columns[:a] {
				edges = append(edges, dag.Edge{From: from, To: to, Kind: dag.Bidirected})
			}
		}
	}
	for _, e := range graph.Edges() {
		for _, from := range columnsOf(e.From) {
			for _, to := range columnsOf(e.To) {
				edges = append(edges, dag.Edge{From: from, To: to, Kind: e.Kind})
			}
		}
	}
	return dag.New(names, edges)
}

func checkVector(graph *dag.Graph, vector string, columns, all []string) error {
	switch {
	case !graph.Has(vector):
		return fmt.Errorf("the vector %q is not in the graph: %s", vector, suggest.Remedy(vector, graph.Nodes()))
	case len(columns) < 2 || len(columns) > MaxBlockNoises:
		return fmt.Errorf("the vector %q needs from 2 to %d columns, not %d", vector, MaxBlockNoises, len(columns))
	case slices.ContainsFunc(graph.Blocks(), func(b []string) bool { return slices.Contains(b, vector) }):
		return fmt.Errorf("the vector %q cannot share a hidden cause; put its columns in the graph instead, and join them by <->", vector)
	}
	for _, column := range columns {
		if slices.Contains(all[slices.Index(all, column)+1:], column) {
			return fmt.Errorf("%q is a column of the vector %q, so it can appear nowhere else in the graph or the vectors", column, vector)
		}
	}
	return nil
}

// A feature is one input of a conditional flow: a parent's value, or whether it has a level.
type feature struct {
	variable, level int // the level is -1 for a value
}

// condition finds what a vector's flow is given: its parents, in order.
func (m *Model) condition(b *block) error {
	if b.Vector == "" {
		return nil
	}
	parents := m.nodes[b.members[0]].parents
	if slices.ContainsFunc(b.members, func(j int) bool { return !slices.Equal(m.nodes[j].parents, parents) }) {
		return errors.New("the columns of a vector must have the same parents")
	}
	for _, parent := range parents {
		if n := &m.nodes[parent]; n.Type != mechanism.Unordered {
			b.given = append(b.given, feature{parent, -1})
		} else if len(n.Values) <= mostGivenLevels {
			for level := range n.Values {
				b.given = append(b.given, feature{parent, level})
			}
		}
	}
	return nil
}

func (b *block) context(values Values) (columns [][]float64) {
	for _, f := range b.given {
		column := values[f.variable]
		if f.level >= 0 {
			column = make([]float64, len(column))
			for i, x := range values[f.variable] {
				if int(x) == f.level {
					column[i] = 1
				}
			}
		}
		columns = append(columns, column)
	}
	return columns
}

// carried returns the world whose noise goes with other parents of a vector.
// What stays is the noise behind its flow.
func (w *World) carried(b *block, after Values) (*World, error) {
	for _, j := range b.members {
		w.Noise(j)
	}
	noises, _, err := b.Flow.ToNoise(context.Background(), b.whitened(b.noises(w.noise)), b.context(w.Values))
	if err != nil {
		return nil, b.failed(err)
	}
	if err := b.mix(noises, after); err != nil {
		return nil, err
	}
	moved := *w
	moved.noise = slices.Clone(w.noise)
	for _, j := range b.members {
		count := len(w.noise[j])
		moved.noise[j], noises = noises[:count], noises[count:]
	}
	return &moved, nil
}
