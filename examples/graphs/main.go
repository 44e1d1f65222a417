// Graphs measures how close discovery comes to the true graph, on random
// simulations and on the public suites.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

type settings struct {
	data                    string
	graphs, variables, rows int
	seed                    uint64
}

func main() {
	var s settings
	study.DataFlag(&s.data)
	flag.IntVar(&s.graphs, "graphs", 5, "the graphs for each row of the tables")
	flag.IntVar(&s.variables, "variables", 10, "the variables of the smaller random graphs; the larger have twice as many")
	flag.IntVar(&s.rows, "rows", 1000, "the rows to simulate")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the simulations")
	study.Main(s.run)
}

func (s *settings) run(ctx context.Context, out io.Writer) error {
	if err := s.simulations(ctx, out); err != nil || s.data == "" {
		return err
	}
	return s.suites(ctx, out)
}

var forms = []simulate.Form{
	simulate.Additive, simulate.LocationScale, simulate.Interacting, simulate.LinearNonGaussian, simulate.PostNonlinear,
}

func (s *settings) simulations(ctx context.Context, out io.Writer) error {
	results, all := newTable("Equations"), new(score)
	for _, variables := range []int{s.variables, 2 * s.variables} {
		for f, form := range forms {
			sum := new(score)
			for k := range s.graphs {
				rng := rand.New(rand.NewPCG(s.seed, uint64(variables<<32|f<<16|k)))
				data, truth, err := simulate.RandomGraph(rng, form, variables, min(2*variables, variables*(variables-1)/2), s.rows)
				if err == nil {
					err = try(ctx, data, truth, discovery.Options{}, sum, all)
				}
				if err != nil {
					return err
				}
			}
			sum.addTo(results, fmt.Sprintf("%s, %d variables", form, variables))
		}
	}
	all.addTo(results, "**All**")
	hidden := new(score)
	for k := range 2 * s.graphs {
		if err := s.tryHidden(ctx, k, hidden); err != nil {
			return err
		}
	}
	hidden.addTo(results, fmt.Sprintf("any, %d variables and 2 hidden ones", s.variables))
	results.Print(out)
	return nil
}

// tryHidden breaks the assumption that every common cause is in the table. The
// truth has an edge for each chain through the hidden variables.
func (s *settings) tryHidden(ctx context.Context, k int, sum *score) error {
	rng := rand.New(rand.NewPCG(s.seed, uint64(k)))
	data, whole, err := simulate.RandomGraph(rng, forms[k%len(forms)], s.variables+2, 2*s.variables, s.rows)
	if err != nil {
		return err
	}
	hidden := data.Names()[:2]
	if whole, err = whole.WithLatent(hidden...); err == nil {
		whole, err = whole.Observed()
	}
	if err != nil {
		return err
	}
	truth, err := dag.New(whole.Nodes(), slices.DeleteFunc(whole.Edges(), func(e dag.Edge) bool { return e.Kind == dag.Bidirected }))
	if err != nil {
		return err
	}
	return try(ctx, data, truth, discovery.Options{Exclude: hidden}, sum)
}

// A score sums over graphs.
type score struct {
	graphs, shd, sid, emptySID           float64
	edges, found, right, decided, proven float64
}

// try searches the data, and adds the outcome to the scores.
func try(ctx context.Context, data *table.Table, truth *dag.Graph, opts discovery.Options, scores ...*score) error {
	found, err := discovery.Graph(ctx, data, opts)
	if err != nil {
		return err
	}
	empty, err := dag.New(truth.Nodes(), nil)
	if err != nil {
		return err
	}
	for _, s := range scores {
		s.graphs++
		s.shd += float64(dag.SHD(truth, found.Graph))
		s.sid += float64(dag.SID(truth, found.Graph))
		s.emptySID += float64(dag.SID(truth, empty))
		s.edges += float64(len(truth.Edges()))
		for _, e := range found.Edges {
			right := 0.0
			if slices.Contains(truth.Parents(e.To), e.From) {
				right = 1
			}
			s.found, s.right = s.found+1, s.right+right
			if e.Decided {
				s.decided, s.proven = s.decided+1, s.proven+right
			}
		}
	}
	return nil
}

func newTable(subject string) study.Table {
	return study.NewTable(subject, "SHD", "SID", "Precision", "Recall", "Decided", "Right when decided", "Empty graph: SHD, SID")
}

func (s *score) addTo(t study.Table, name string) {
	mean := func(sum float64) string { return fmt.Sprintf("%.1f", sum/s.graphs) }
	t.Add(name, mean(s.shd), mean(s.sid), study.Percent(s.right, s.found), study.Percent(s.right, s.edges),
		study.Percent(s.decided, s.found), study.Percent(s.proven, s.decided), mean(s.edges)+", "+mean(s.emptySID))
}
