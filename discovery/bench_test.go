package discovery_test

import (
	"fmt"
	"testing"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

var benchForms = []simulate.Form{
	simulate.Additive, simulate.LocationScale, simulate.Interacting, simulate.LinearNonGaussian, simulate.PostNonlinear,
}

// BenchmarkPair takes 50 pairs of 1,000 rows in turn.
func BenchmarkPair(b *testing.B) {
	var pairs []*table.Table
	for k := range 50 {
		pairs = append(pairs, pairOf(simulate.RandomPair(source(k), benchForms[k%len(benchForms)], 1000, 0)))
	}
	for k := 0; b.Loop(); k++ {
		must(discovery.Pair(b.Context(), pairs[k%len(pairs)], "x", "y", discovery.Options{}))
	}
}

func BenchmarkGraph(b *testing.B) {
	for _, size := range [][2]int{{20, 1000}, {100, 5000}} {
		for _, form := range benchForms {
			b.Run(fmt.Sprintf("%dx%d/%s", size[0], size[1], form), func(b *testing.B) {
				data, _, _ := simulate.RandomGraph(source(1), form, size[0], 2*size[0], size[1])
				for b.Loop() {
					must(discovery.Graph(b.Context(), data, discovery.Options{}))
				}
			})
		}
	}
}
