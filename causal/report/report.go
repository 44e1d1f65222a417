package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// The model is fitted to every row. These bound the work that follows.
const (
	drawnRows          = 4000
	counterfactualRows = 5000
	effectRows         = 20_000
	mostEffects        = 6
)

// Options adjust [New]. The zero value gives the defaults.
type Options struct {
	// Graph is the causal graph. Without one it is discovered, and the report
	// follows each undecided edge's best guess, and says so.
	Graph     *dag.Graph
	Discovery discovery.Options
	Fit       scm.Options

	// Command and DataHash, if set, tell a reader how to reproduce the report.
	Command, DataHash string
}

// A Report is the analysis of one table.
type Report struct {
	// Model is the fitted model, against which interventions can be parsed.
	Model *scm.Model

	opts      Options
	data      *table.Table
	graph     *dag.Graph // with its undecided edges
	found     *discovery.Result
	world     *scm.World // some rows, with their gaps filled
	links     []link     // the strongest first
	diagnosis *causal.Diagnosis
	effects   []effect
	whatIf    *whatIf
	warnings  []string
}

// An effect is an estimate, or the reason why there is none.
type effect struct {
	link
	*causal.EffectResult
	refusal error
}

type whatIf struct {
	*causal.Answer
	facts *table.Table
}

// New discovers a graph if need be, fits a model, checks it, and estimates the
// effects along its strongest edges.
func New(ctx context.Context, data *table.Table, opts Options) (r *Report, err error) {
	r = &Report{opts: opts, data: data, graph: opts.Graph}
	fitted := opts.Graph
	if fitted == nil {
		if r.found, err = discovery.Graph(ctx, data, opts.Discovery); err != nil {
			return nil, err
		}
		r.graph, fitted, r.warnings = r.found.Graph, r.found.Graph.BestGuess(), slices.Clone(r.found.Warnings)
	}
	if r.Model, err = scm.Fit(ctx, data, fitted, opts.Fit); err != nil {
		return nil, err
	}
	r.warnings = append(r.warnings, r.Model.Warnings()...)
	if r.diagnosis, err = causal.Check(ctx, r.Model, data, causal.CheckOptions{Intervened: opts.Fit.Intervened, Seed: opts.Fit.Seed}); err != nil {
		return nil, err
	}
	if err := r.measureLinks(ctx); err != nil {
		return nil, err
	}
	return r, r.estimateEffects(ctx)
}

// Warnings tells what the analysis left out, filled in or extrapolated.
func (r *Report) Warnings() []string { return slices.Clone(r.warnings) }

func (r *Report) sample(rows int) *table.Table { return r.data.Take(someRows(r.data.Rows(), rows)) }

func (r *Report) measureLinks(ctx context.Context) error {
	rows, rng := r.sample(drawnRows), rand.New(rand.NewPCG(r.opts.Fit.Seed, 0))
	facts, err := r.Model.Read(rows)
	if err != nil {
		return err
	}
	if r.world, err = r.Model.Abduct(ctx, facts, 1, rng); err != nil {
		return scm.LocateError(err, rows, func(row int) int { return row })
	}
	for _, edge := range r.Model.Graph().Edges() {
		if edge.Kind == dag.Directed {
			if r.isGuess(edge) {
				edge.Kind = dag.Undecided
			}
			r.links = append(r.links, measure(r.Model, r.world, edge, rng))
		}
	}
	slices.SortStableFunc(r.links, func(a, b link) int { return cmp.Compare(b.strength, a.strength) })
	return nil
}

// isGuess reports whether an edge of the model follows the best guess at an undecided one.
func (r *Report) isGuess(edge dag.Edge) bool {
	return edge.Kind == dag.Directed && slices.Contains(r.graph.Undecided(), dag.Edge{From: edge.From, To: edge.To, Kind: dag.Undecided})
}

// estimateEffects compares a cause's upper quartile with its lower, or its two commonest levels.
func (r *Report) estimateEffects(ctx context.Context) error {
	rows := r.sample(effectRows)
	for _, l := range r.links {
		cause, outcome := r.Model.Node(l.from), r.Model.Node(l.to)
		// An undecided edge at the cause leaves open what to adjust for.
		if len(r.effects) == mostEffects || len(r.undecidedAt(l.From)) > 0 || outcome.Type == mechanism.Unordered || cause.Formula != "" {
			continue
		}
		ends := contrast(cause.Variable, r.world.Values[l.from])
		opts := causal.EffectOptions{Treatment: l.From, Outcome: l.To, From: cause.Spell(ends[0]), To: cause.Spell(ends[1]), Options: r.opts.Fit}
		opts.Progress = nil
		result, refusal := causal.Effect(ctx, rows, r.Model.Graph(), opts)
		if err := ctx.Err(); err != nil {
			return err
		}
		r.effects = append(r.effects, effect{l, result, refusal})
	}
	return nil
}

func contrast(v mechanism.Variable, column []float64) []float64 {
	ends := quantiles(column, 0.25, 0.75)
	switch {
	case v.Type == mechanism.Unordered, v.Values != nil && ends[0] == ends[1]:
		return commonest(v, column, 2)
	case v.Values != nil:
		return ends
	case ends[0] == ends[1]:
		ends = quantiles(column, 0.02, 0.98)
	}
	// Round numbers read better, at a hundredth of the gap or finer.
	digits := int(max(0, 2-math.Floor(math.Log10(cmp.Or(ends[1]-ends[0], 1)))))
	return []float64{scalar.Round(ends[0], digits), scalar.Round(ends[1], digits)}
}

// Intervene adds what would have happened under the query's interventions.
func (r *Report) Intervene(ctx context.Context, query causal.Query) error {
	query.Interval, query.Draws, query.Intervened = true, 0, r.opts.Fit.Intervened
	facts := r.sample(counterfactualRows)
	answer, err := query.Counterfactual(ctx, r.Model, facts)
	if err != nil {
		return fmt.Errorf("answering the intervention: %w", err)
	}
	r.whatIf, r.warnings = &whatIf{answer, facts}, append(r.warnings, answer.Warnings...)
	return nil
}
