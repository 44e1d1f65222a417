package causal

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
)

// fewestExperimental is how many rows an experiment needs to answer alone.
const fewestExperimental = 20

// impliedGraph is the graph that a list of common causes asserts.
func impliedGraph(o EffectOptions) (*dag.Graph, error) {
	causes := slices.Clone(o.AdjustFor)
	if o.By != "" && !slices.Contains(causes, o.By) {
		causes = append(causes, o.By)
	}
	var edges []dag.Edge
	for _, name := range slices.Concat([]string{o.Treatment}, o.Mediators, []string{o.Outcome}) {
		if slices.Contains(causes, name) {
			return nil, fmt.Errorf("%q has two roles; a column is either the treatment, the outcome, a mediator or adjusted for", name)
		}
		for _, cause := range causes {
			edges = append(edges, dag.Edge{From: cause, To: name})
		}
		causes = append(causes, name)
	}
	return dag.New(nil, edges)
}

// observedGraph returns the graph among the table's columns.
func (s *study) observedGraph(graph *dag.Graph) (_ *dag.Graph, err error) {
	if graph == nil {
		graph, err = impliedGraph(s.EffectOptions)
	} else {
		if err := graph.RequireDecided(); err != nil {
			return nil, fmt.Errorf("%w, or pass --best-guess", err)
		}
		graph, err = graph.With(formulaEdges(s.Known)...)
	}
	if err == nil {
		graph, err = graph.Observed()
	}
	if err == nil {
		graph, err = scm.ExpandVectors(graph, s.Vectors)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range graph.Nodes() {
		if _, err := s.data.Column(name); err != nil {
			return nil, err
		}
	}
	return graph, nil
}

func formulaEdges(known []scm.Node) (edges []dag.Edge) {
	for _, n := range known {
		for _, parent := range n.Parents {
			edges = append(edges, dag.Edge{From: parent, To: n.Name})
		}
	}
	return edges
}

// identify finds the route, and the rows of the table that it can use.
func (s *study) identify() (err error) {
	set, err := s.experiments()
	if err != nil {
		return err
	}
	s.id, err = s.graph.Identify([]string{s.Treatment}, s.Outcome)
	if _, unidentified := errors.AsType[*dag.UnidentifiedError](err); err != nil && !unidentified {
		return err
	}
	downstream := s.onPaths()
	usable := func(i int) bool { return !slices.Contains(downstream, set[i]) }
	randomised := array.Where(len(set), func(i int) bool { return set[i] == s.Treatment })
	experimental := false
	switch {
	case s.adjusts() || s.id.Route == dag.NoEffect:
		s.rows = array.Where(len(set), usable)
	case len(randomised) >= fewestExperimental:
		s.rows, experimental, err = randomised, true, s.identifyByExperiment()
	default:
		s.rows = array.Where(len(set), func(i int) bool { return usable(i) && set[i] != s.Treatment })
	}
	s.set = set
	if err != nil {
		return err
	}
	err = errors.Join(s.identifyChain(), s.identifyMediation(), s.identifyGroups())
	if err == nil && experimental {
		err = s.joinObservations()
	}
	if left := len(set) - len(s.rows); left > 0 {
		s.warnf("%d of %d rows were left out, because what was or was not set in them by experiment hides this effect", left, len(set))
	}
	return err
}

// adjusts reports whether the route compares rows at equal covariates.
func (s *study) adjusts() bool { return s.id.Route == dag.BackDoor || s.id.Route == dag.NoConfounding }

// onPaths returns the variables through which the treatment acts, and the outcome, in causal order.
func (s *study) onPaths() []string {
	causes := s.graph.Ancestors(s.Outcome)
	return slices.DeleteFunc(s.graph.Descendants(s.Treatment), func(name string) bool {
		return name == s.Treatment || !slices.Contains(causes, name)
	})
}

// experiments returns, for each row of the table, the variable that was set or "".
func (s *study) experiments() ([]string, error) {
	set := make([]string, s.data.Rows())
	if s.Intervened == "" {
		return set, nil
	}
	column, err := s.data.Column(s.Intervened)
	if err != nil {
		return nil, err
	}
	codes, targets := column.Categories()
	for i, code := range codes {
		if math.IsNaN(code) {
			continue
		}
		set[i] = targets[int(code)]
		if !s.graph.Has(set[i]) {
			return nil, fmt.Errorf("%s must name a variable or be empty, not %q: %s", column.Locate(i), set[i], suggest.Remedy(set[i], s.graph.Nodes()))
		}
	}
	return set, nil
}

// identifyByExperiment moves to the graph of the rows in which the treatment was set.
func (s *study) identifyByExperiment() (err error) {
	edges := slices.DeleteFunc(s.graph.Edges(), func(e dag.Edge) bool {
		return e.To == s.Treatment || e.Kind == dag.Bidirected && e.From == s.Treatment
	})
	if s.graph, err = dag.New(s.graph.Nodes(), edges); err != nil {
		return err
	}
	s.id, err = s.graph.Identify([]string{s.Treatment}, s.Outcome)
	s.id.Assumptions = []string{fmt.Sprintf("The experiment set %s at random, in rows like the rest.", s.Treatment)}
	return err
}

// identifyChain lays out the routes that simulate what lies between treatment and
// outcome. By Tian and Pearl's theorem that is sound so long as no chain of hidden
// causes joins the treatment to a child of its own.
func (s *study) identifyChain() error {
	if s.id.Route == dag.FrontDoor {
		s.confounded = []string{s.Outcome}
	}
	if s.id.Route != dag.DoCalculus {
		return nil
	}
	causes, between := s.graph.Ancestors(s.Outcome), s.onPaths()
	relevant, err := dag.New(causes, slices.DeleteFunc(s.graph.Edges(), func(e dag.Edge) bool {
		return !slices.Contains(causes, e.From) || !slices.Contains(causes, e.To)
	}))
	if err != nil {
		return err
	}
	for _, block := range relevant.Blocks() {
		if slices.Contains(block, s.Treatment) {
			s.confounded = block
		}
	}
	for _, child := range relevant.Children(s.Treatment) {
		if slices.Contains(s.confounded, child) {
			return fmt.Errorf("the effect is identified, but by a formula that cannot be estimated here, since hidden causes join %q to its child %q", s.Treatment, child)
		}
	}
	s.id.Mediators, s.id.Adjust = between[:len(between)-1], s.earlierCauses()
	return nil
}

// earlierCauses returns the outcome's causes that the treatment does not affect.
func (s *study) earlierCauses() []string {
	affected := s.graph.Descendants(s.Treatment)
	return slices.DeleteFunc(s.graph.Ancestors(s.Outcome), func(name string) bool { return slices.Contains(affected, name) })
}

// identifyMediation widens the adjustment to the causes of the mediators. One set
// of variables that the treatment does not affect must close every back door.
func (s *study) identifyMediation() error {
	if len(s.Mediators) == 0 || !s.adjusts() {
		return nil
	}
	between := slices.DeleteFunc(s.onPaths(), func(name string) bool { return name == s.Outcome })
	for _, m := range s.Mediators {
		if !slices.Contains(between, m) {
			return fmt.Errorf("%q is no mediator: the graph has no chain of causes from %q through it to %q", m, s.Treatment, s.Outcome)
		}
	}
	s.id.Mediators = slices.DeleteFunc(between, func(name string) bool { return !slices.Contains(s.Mediators, name) })
	affected := s.graph.Descendants(s.Treatment)
	s.id.Adjust = s.earlierCauses()
	// Causes of the treatment alone would only cost precision.
	for _, name := range slices.Clone(s.id.Adjust) {
		all := s.id.Adjust
		s.id.Adjust = slices.DeleteFunc(slices.Clone(all), func(other string) bool { return other == name })
		direct := slices.ContainsFunc(s.graph.Children(name), func(child string) bool { return child != s.Treatment && slices.Contains(affected, child) })
		if direct || s.checkAdjustment() != nil {
			s.id.Adjust = all
		}
	}
	if err := s.checkAdjustment(); err != nil {
		return fmt.Errorf("the direct and indirect effects are not identified, since a cause of both a mediator and the outcome must be "+
			"measured and unaffected by the treatment, or else be named as a mediator too: %w", err)
	}
	s.id.Assumptions = append(s.id.Assumptions, fmt.Sprintf(
		"No other common cause of %s and %s is left, and %s affects none.", suggest.List(s.id.Mediators), s.Outcome, s.Treatment))
	return nil
}

// checkAdjustment tests the adjustment set for the outcome and for any mediators.
func (s *study) checkAdjustment() error {
	treatment := []string{s.Treatment}
	for _, name := range append([]string{s.Outcome}, s.id.Mediators...) {
		if err := s.graph.CheckAdjustment(treatment, name, s.id.Adjust); err != nil {
			return err
		}
	}
	return s.graph.CheckAdjustment(append(treatment, s.id.Mediators...), s.Outcome, s.id.Adjust)
}

// identifyGroups adds the grouping column to the adjustment set, if that is safe.
func (s *study) identifyGroups() error {
	if s.id.Route == dag.NoEffect {
		s.By = ""
	}
	if s.By == "" || slices.Contains(s.id.Adjust, s.By) {
		return nil
	}
	if slices.Contains(s.graph.Descendants(s.Treatment), s.By) || s.By == s.Outcome {
		return fmt.Errorf("groups by %q would mislead, since it is not settled before the treatment; group by something that is", s.By)
	}
	s.id.Adjust = append(s.id.Adjust, s.By)
	if !s.graph.Has(s.By) {
		s.id.Assumptions = append(s.id.Assumptions, fmt.Sprintf("The treatment does not affect %s, which the graph lacks.", s.By))
		return nil
	}
	if !s.adjusts() {
		return fmt.Errorf("the %s route gives groups only by a variable that it adjusts for, which %q is not", s.id.Route, s.By)
	}
	if err := s.checkAdjustment(); err != nil {
		return fmt.Errorf("the effect within groups by %q is not identified: %w", s.By, err)
	}
	return nil
}
