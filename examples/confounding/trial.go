package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	truthSamples, modelSamples = 200_000, 20_000
	// askedRows get a counterfactual.
	askedRows = 200
)

// A method is a way to find the effect.
type method int

const (
	adjustment     method = iota // effect, as if nothing were hidden
	alone                        // effect, on the experiment's rows
	effect                       // effect, with the hidden cause in the graph
	intervention                 // intervene, on the fitted model
	counterfactual               // the mean change of the asked rows
	rowByRow                     // the change of each of them
)

// A score is an error as a share of the truth, and whether the interval held the truth.
type score struct {
	miss   float64
	covers bool
}

// A sample is observed rows, and then any of an experiment.
type sample struct {
	data     *table.Table
	observed int
	// changes are what one more unit of x, or a switch to 1, would do to y in each observed row.
	changes []float64
	query   causal.Query
}

// effect returns the true difference in the mean of y between x = 1 and x = 0.
func (d design) effect() (difference float64, err error) {
	world := d.truth.Sample(truthSamples, rand.New(rand.NewPCG(0, 0)))
	x, y := d.ends()
	for _, value := range []float64{0, 1} {
		after, err := world.Predict(scm.Action{Variable: x, Scale: make([]float64, truthSamples), Shift: slices.Repeat([]float64{value}, truthSamples)})
		if err != nil {
			return 0, err
		}
		difference = floats.Sum(after[y])/truthSamples - difference
	}
	return difference, nil
}

func (d design) ends() (x, y int) {
	x, _ = d.truth.Index("x") // Every design has both.
	y, _ = d.truth.Index("y")
	return x, y
}

func (d design) draw(observed, experiment int, seed uint64) (s sample, err error) {
	rng := rand.New(rand.NewPCG(seed, 5))
	rows := observed + experiment
	world := d.truth.Sample(rows, rng)
	x, y := d.ends()
	// The experiment gives each row the x of another, so that it covers the same range.
	assign := scm.Action{Variable: x, Scale: slices.Repeat([]float64{1}, rows), Shift: make([]float64, rows)}
	set := make([]string, rows)
	for i := observed; i < rows; i++ {
		assign.Scale[i], assign.Shift[i], set[i] = 0, world.Values[x][rng.IntN(observed)], "x"
	}
	values, err := world.Predict(assign)
	if err != nil {
		return s, err
	}
	s = sample{data: d.truth.Table(values).With(table.TextColumn("set", set)), observed: observed}
	act := scm.Action{Variable: x, Scale: slices.Repeat([]float64{1}, rows), Shift: slices.Repeat([]float64{1}, rows)}
	s.query.Do = []causal.Intervention{causal.Shift("x", 1)}
	if d.truth.Node(x).Values != nil {
		s.query.Do[0] = causal.Set("x", 1)
		clear(act.Scale)
	}
	after, err := world.Predict(act)
	if err == nil {
		s.changes = floats.SubTo(make([]float64, rows), after[y], world.Values[y])
	}
	return s, err
}

func (s sample) rows(from, to int) *table.Table {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return s.data.Take(rows)
}

// try scores every method on one sample.
func (s *settings) try(ctx context.Context, d design, truth float64, experiment, number int) (map[method]score, error) {
	seed := s.seed + uint64(number)
	drawn, err := d.draw(s.rows, experiment, seed)
	if err != nil {
		return nil, err
	}
	graph, err := dag.Parse(d.graph)
	if err != nil {
		return nil, err
	}
	opts := scm.Options{Intervened: "set", BlockFlow: s.blockFlow, Seed: seed}
	scores := map[method]score{}
	estimate := func(m method, data *table.Table, graph *dag.Graph, adjust []string) {
		if err != nil || data.Rows() == 0 {
			return
		}
		var r *causal.EffectResult
		question := causal.EffectOptions{Treatment: "x", Outcome: "y", From: "0", To: "1", AdjustFor: adjust, Options: opts}
		if r, err = causal.Effect(ctx, data, graph, question); err == nil {
			scores[m] = score{r.Value/truth - 1, r.Low <= truth && truth <= r.High}
		}
	}
	estimate(alone, drawn.rows(s.rows, s.rows+experiment), nil, d.covariates)
	estimate(effect, drawn.data, graph, nil)
	if err != nil || number >= s.models {
		return scores, err
	}
	estimate(adjustment, drawn.rows(0, s.rows), nil, d.covariates)
	if err != nil {
		return nil, err
	}
	model, err := scm.Fit(ctx, drawn.data, graph, opts)
	if err != nil {
		return nil, err
	}
	found, err := meanEffect(ctx, model)
	if err != nil {
		return nil, err
	}
	scores[intervention] = score{miss: found/truth - 1}
	if _, refused := model.Identify(scm.Question{Set: []string{"x"}, Rows: true}); refused != nil {
		return scores, nil //nolint:nilerr // A refusal shows as a gap in the table.
	}
	return scores, drawn.scoreRows(ctx, model, scores)
}

func meanEffect(ctx context.Context, model *scm.Model) (difference float64, err error) {
	for _, x := range []float64{0, 1} {
		d, err := causal.Intervene(ctx, model, modelSamples, causal.Set("x", x))
		if err != nil {
			return 0, err
		}
		difference = outcome(d.Summary).After - difference
	}
	return difference, nil
}

// outcome returns the change of y, which comes last.
func outcome(s causal.Summary) causal.Change { return s.Changes[len(s.Changes)-1] }

func (s sample) scoreRows(ctx context.Context, model *scm.Model, scores map[method]score) error {
	asked, changes := s.rows(0, askedRows), s.changes[:askedRows]
	s.query.Interval = true
	answer, err := s.query.Counterfactual(ctx, model, asked)
	if err != nil {
		return err
	}
	// A discrete outcome's rows are a matter of chance, in the truth too.
	if model.Node(len(model.Nodes())-1).Type != mechanism.Continuous {
		return nil
	}
	truth, y := floats.Sum(changes)/askedRows, outcome(answer.Summary)
	scores[counterfactual] = score{y.Change/truth - 1, y.Interval.Low <= truth && truth <= y.Interval.High}
	found := study.Numbers(answer.Rows, "y")
	floats.Sub(found, study.Numbers(asked, "y"))
	scores[rowByRow] = score{miss: floats.Distance(found, changes, 2) / math.Sqrt(floats.Dot(changes, changes))}
	return nil
}
