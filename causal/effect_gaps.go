package causal

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A study gets about one filling for each percent of its rows that has a gap.
const fewestFillings, mostFillings = 5, 20

// used returns the columns that the estimate rests on, in causal order.
func (s *study) used() []mechanism.Column {
	return slices.Concat(s.covariates, s.instruments, []mechanism.Column{s.treatment}, s.mediators, []mechanism.Column{s.outcome})
}

// throughGaps runs the estimator on several fillings of the gaps, and pools the
// answers. It is unbiased when whether a value is missing depends only on what the row shows.
func (s *study) throughGaps(ctx context.Context, estimate estimator) (*Findings, error) {
	studies, err := s.filled(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]*Findings, len(studies))
	if all[0], err = studies[0].answer(ctx, estimate); err != nil {
		return nil, err
	}
	s.notes.settled = true
	if err := parallel.For(ctx, len(all)-1, func(k int) (err error) {
		all[k+1], err = studies[k+1].answer(ctx, estimate)
		return err
	}); err != nil {
		return nil, err
	}
	found := s.pool(all)
	if math.IsNaN(found.Value) || math.IsInf(found.Value, 0) {
		return nil, fmt.Errorf("the %d rows give no finite estimate of the effect on %q; look for too few outcomes or for wild values", len(s.rows), s.Outcome)
	}
	if found.Sensitivity != nil {
		found.Sensitivity.locate()
	}
	return found, nil
}

// filled returns the fillings of the study, or the study alone if it needs none.
func (s *study) filled(ctx context.Context) ([]*study, error) {
	s.fillings = 1
	gappy := slices.DeleteFunc(s.used(), func(c mechanism.Column) bool { return !hasGaps(c) })
	if len(gappy) == 0 || s.id.Route == dag.NoEffect {
		return []*study{s}, nil
	}
	s.warnOfGaps(gappy)
	witnesses := s.witnesses(namesOf(gappy))
	// The estimators that adjust weigh for missing outcomes themselves, which needs no
	// model of them, unless something that the treatment affects has more to tell.
	keepOutcome := s.adjusts() && len(s.mediators) == 0 && len(witnesses) == 0
	if keepOutcome && len(gappy) == 1 && gappy[0].Name == s.Outcome {
		return []*study{s}, nil
	}
	incomplete := array.Where(len(s.rows), func(i int) bool {
		return slices.ContainsFunc(gappy, func(c mechanism.Column) bool { return math.IsNaN(c.Data[i]) })
	})
	s.fillings = min(max(100*len(incomplete)/len(s.rows), fewestFillings), mostFillings)
	model, facts, err := s.fitImputer(ctx, witnesses)
	if err != nil {
		return nil, fmt.Errorf("cannot fill in the missing values: %w", err)
	}
	var studies []*study
	rng := rand.New(rand.NewPCG(s.Seed, imputeStream))
	// The first model's structure still leans toward the complete rows. It is chosen
	// afresh from the first fillings, which are then passed over.
	const settling = 2
	for round := range settling + s.fillings {
		world, err := model.Abduct(ctx, facts, 1, rng)
		if err != nil {
			return nil, scm.LocateError(err, s.data, func(row int) int { return s.rows[row] })
		}
		if round >= settling {
			studies = append(studies, s.filledFrom(model, world.Values, keepOutcome))
		}
		if model, err = s.redrawImputer(ctx, model, world.Values, round < settling, rng); err != nil {
			return nil, err
		}
	}
	return studies, nil
}

func (s *study) warnOfGaps(gappy []mechanism.Column) {
	counts := make([]string, len(gappy))
	for j, column := range gappy {
		counts[j] = fmt.Sprintf("%d in %q", floats.Count(math.IsNaN, column.Data), column.Name)
	}
	s.warnf("missing values: %s; their rows are kept, assuming that whether a value is missing depends only on the others used", strings.Join(counts, ", "))
}

// witnesses returns the graph's other columns that tell something about the gaps.
func (s *study) witnesses(gappy []string) (witnesses []mechanism.Column) {
	outside := func(name string) bool { return !s.graph.Has(name) }
	used := slices.DeleteFunc(namesOf(s.used()), outside)
	gappy = slices.DeleteFunc(gappy, outside)
	shown := slices.DeleteFunc(slices.Clone(used), func(name string) bool { return slices.Contains(gappy, name) })
	for _, name := range s.graph.Order() {
		if separated, err := s.graph.Separated([]string{name}, gappy, shown); slices.Contains(used, name) || separated || err != nil {
			continue
		}
		// One that is constant, free text or a formula of the others has nothing to add.
		if column, err := s.column(name); err == nil && mechanism.Dependent(slices.Concat(s.used(), witnesses, []mechanism.Column{column})) == nil {
			witnesses = append(witnesses, column)
		}
	}
	return witnesses
}

// fitImputer fits a model in which each column follows from all before it. Those
// that are complete and settled before the treatment come first, and need no parents.
func (s *study) fitImputer(ctx context.Context, witnesses []mechanism.Column) (*scm.Model, scm.Values, error) {
	columns, affected := slices.Concat(s.used(), witnesses), s.graph.Descendants(s.Treatment)
	place := func(c mechanism.Column) int {
		if at := slices.Index(affected, c.Name); at >= 0 {
			return 2 + at
		}
		return array.Count(hasGaps(c))
	}
	slices.SortStableFunc(columns, func(a, b mechanism.Column) int { return place(a) - place(b) })
	var edges []dag.Edge
	data := s.data.Take(s.rows)
	opts := scm.Options{Family: s.Family, Types: map[string]mechanism.Type{}, Weights: s.Weights, Seed: s.Seed}
	for j, child := range columns {
		opts.Types[child.Name] = s.Types[child.Name]
		if child.Name == s.Intervened {
			data = data.With(child.Write(child.Data))
		}
		for _, parent := range columns[:j] {
			if place(child) > 0 {
				edges = append(edges, dag.Edge{From: parent.Name, To: child.Name})
			}
		}
	}
	graph, err := dag.New(nil, edges)
	if err != nil {
		return nil, nil, err
	}
	model, err := scm.Fit(ctx, data, graph, opts)
	if err != nil {
		return nil, nil, err
	}
	facts, err := model.Read(data)
	return model, facts, err
}

// redrawImputer draws the model given a filling. Taking turns with that carries
// into the fillings what the gaps leave unknown about the model itself.
func (s *study) redrawImputer(ctx context.Context, model *scm.Model, values scm.Values, afresh bool, rng *rand.Rand) (*scm.Model, error) {
	nodes := model.Nodes()
	columns := map[string]mechanism.Column{}
	for j, n := range nodes {
		columns[n.Name] = mechanism.Column{Variable: n.Variable, Data: values[j]}
	}
	err := parallel.For(ctx, len(nodes), func(j int) (err error) {
		n := &nodes[j]
		if len(n.Parents) == 0 && n.Summary.Missing == 0 {
			return nil
		}
		parents := make([]mechanism.Column, len(n.Parents))
		for k, name := range n.Parents {
			parents[k] = columns[name]
		}
		options := mechanism.Options{Family: s.Family, Weights: s.weights, Seed: s.Seed}
		if !afresh {
			options.Like = n.Mechanism
		}
		n.Mechanism, err = mechanism.Fit(ctx, columns[n.Name], parents, options)
		return err
	})
	if err == nil {
		model, err = scm.New(nodes)
	}
	if err != nil {
		return nil, err
	}
	return model.Redraw(rng), nil
}

func (s *study) filledFrom(model *scm.Model, values scm.Values, keepOutcome bool) *study {
	fill := func(columns ...mechanism.Column) []mechanism.Column {
		columns = slices.Clone(columns)
		for k, column := range columns {
			if j, err := model.Index(column.Name); err == nil && hasGaps(column) {
				columns[k].Data = values[j]
			}
		}
		return columns
	}
	filled := *s
	filled.treatment, filled.covariates = fill(s.treatment)[0], fill(s.covariates...)
	filled.mediators, filled.instruments = fill(s.mediators...), fill(s.instruments...)
	if !keepOutcome {
		filled.outcome = fill(s.outcome)[0]
	}
	return &filled
}
