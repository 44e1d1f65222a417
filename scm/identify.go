package scm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A Question is what [Model.Identify] needs to know of a query.
type Question struct {
	// Set variables lose their mechanisms. Shifted ones keep them, and are then moved.
	Set, Shifted []string
	// Rows asks about particular rows, and not only the population.
	Rows bool
	// Given are the variables whose values beforehand pick the units.
	Given []string
}

// An Identification says why the data answer a question, and on what that rests.
type Identification struct {
	// Routes has one for each variable that follows from the interventions.
	Routes      []Route  `json:"routes"`
	Assumptions []string `json:"assumptions"`
	// Linear says that some effect could be had only as a straight line.
	Linear bool `json:"linear"`
	// Rows says that the data determine each row's change, and not only the population's.
	Rows     bool     `json:"rows"`
	Warnings []string `json:"-"`
}

// A Route is the way to the effect on one variable.
type Route struct {
	Outcome string    `json:"outcome"`
	Route   dag.Route `json:"route"`
	// Through are the mediators or the instruments.
	Through []string `json:"through,omitempty"`
	Adjust  []string `json:"adjusted_for,omitempty"`
}

// String names the route with its mediators or instruments.
func (r Route) String() string {
	return dag.Identification{Route: r.Route, Mediators: r.Through}.String()
}

// Identify says whether the fitted data determine the answer to a question. If
// they do not, the error shows the open path and says what would help.
func (m *Model) Identify(q Question) (Identification, error) {
	e := &enquiry{Model: m, Question: q, treatments: slices.Concat(q.Set, q.Shifted), moved: map[string]bool{}, causes: map[string][]effectOf{}}
	e.found.Rows = true
	if len(e.treatments) == 0 {
		return e.found, nil
	}
	affected := m.graph.Descendants(e.treatments...)
	for _, name := range affected {
		e.moved[name] = true
	}
	// Picking units by what the interventions or the hidden causes touch asks about those rows.
	e.Rows = q.Rows || slices.ContainsFunc(q.Given, func(name string) bool {
		j, known := m.index[name]
		return known && (e.moved[name] || m.nodes[j].block != nil)
	})
	e.assume("The graph shows every direct cause and every hidden common cause.")
	for _, name := range affected {
		if slices.Contains(q.Set, name) {
			continue
		}
		if err := e.examine(&m.nodes[m.index[name]]); err != nil {
			return Identification{}, err
		}
		if !slices.Contains(q.Shifted, name) {
			e.route(name)
		}
	}
	if e.Rows {
		e.assume("A row keeps its own noise: its rank among rows with the same causes.")
	}
	return e.found, nil
}

// An enquiry is the work of [Model.Identify].
type enquiry struct {
	*Model
	Question
	treatments []string
	moved      map[string]bool
	// causes has, by variable, the effects on the way to it that needed a route of their own.
	causes map[string][]effectOf
	found  Identification
}

// An effectOf is a cause with the variable that it acts on.
type effectOf struct {
	Cause
	child string
}

func (c effectOf) path() dag.Edge { return dag.Edge{From: c.Parent, To: c.child, Kind: dag.Bidirected} }

func (e *enquiry) assume(sentences ...string) {
	for _, sentence := range sentences {
		if !slices.Contains(e.found.Assumptions, sentence) {
			e.found.Assumptions = append(e.found.Assumptions, sentence)
		}
	}
}

// examine checks a mechanism that would run again on other parents.
func (e *enquiry) examine(n *node) error {
	if !slices.ContainsFunc(n.Parents, func(parent string) bool { return e.moved[parent] }) {
		return nil
	}
	for _, parent := range n.Parents {
		if e.causes[n.Name] == nil {
			e.causes[n.Name] = slices.Clone(e.causes[parent])
		}
	}
	if b := n.block; b != nil && b.Vector != "" {
		e.found.Rows = false
		if e.Rows {
			return fmt.Errorf("no data determine what the vector %q would have been in a particular row, since its noise could turn with its causes; "+
				"use intervene for its distribution or, if each column has a noise of its own, put the columns in the graph and join them by <->", b.Vector)
		}
	}
	if n.Confounding == nil {
		return nil
	}
	for _, cause := range n.Confounding.Causes {
		if !e.moved[cause.Parent] {
			continue
		}
		if err := e.use(effectOf{cause, n.Name}, n.Confounding.Tied); err != nil {
			return err
		}
	}
	return nil
}

func (e *enquiry) use(c effectOf, tied []string) error {
	if c.Route == Unidentified {
		// An intervention upstream of all that is tied leaves those variables to go
		// together as they were seen to, which a plain regression has captured.
		e.found.Rows = false
		if !shielded(e.graph, c.Parent, c.child) || slices.ContainsFunc(e.treatments, func(name string) bool { return slices.Contains(tied, name) }) {
			return e.refuse(c)
		}
		if e.Rows {
			return fmt.Errorf("the data give the population's response, by intervene or effect, but not a particular row's, for which %w", e.refuse(c))
		}
		return nil
	}
	if c.Limit != "" {
		e.found.Linear, e.found.Rows = true, false
		if e.Rows {
			return fmt.Errorf("the data do not determine a particular row's %s: the path %s is open, and %s, so only the average linear effect of %s is known. "+
				"Use effect, or intervene without --given and --where; for rows, it would help to have a strong instrument or an experiment with many values of %[4]s",
				c.child, c.path(), c.Limit, c.Parent)
		}
	}
	e.causes[c.child] = append([]effectOf{c}, e.causes[c.child]...)
	e.assume(c.Assumptions(c.child)...)
	if seen, tried := e.nodes[e.index[c.Parent]].Summary, c.Experiment; c.Route == ByExperiment && tried.High-tried.Low < (seen.Max-seen.Min)/2 {
		e.found.Warnings = append(e.found.Warnings, c.Untried())
	}
	e.found.Warnings = append(e.found.Warnings, c.Warnings(c.child)...)
	return nil
}

func (e *enquiry) refuse(c effectOf) error {
	err := e.graph.CheckDistribution([]string{c.Parent}, c.child)
	if err == nil {
		err = e.graph.CheckDistribution(e.graph.Parents(c.child), c.child)
	}
	if err == nil { // Only an edited file can say so.
		err = fmt.Errorf("the effect of %s on %s was not identified when the model was fitted", c.Parent, c.child)
	}
	if c.Limit != "" {
		return fmt.Errorf("the equation of %s cannot be identified: the path %s stays open, and the instrument does not close it, since %s. "+
			"The effect command gives what the instrument does identify; for more, it would help to set %s in an experiment", c.child, c.path(), c.Limit, c.Parent)
	}
	if _, unidentified := e.graph.Identify(e.treatments, c.child); unidentified == nil && !e.Rows {
		return fmt.Errorf("%w. This question needs less than the whole equation of %s, so try the effect command", err, c.child)
	}
	return err
}

// route names the way to one outcome.
func (e *enquiry) route(outcome string) {
	r := Route{Outcome: outcome, Route: ByEquations}
	id, err := e.graph.Identify(e.treatments, outcome)
	switch causes := e.causes[outcome]; {
	case err == nil && id.Route != dag.Instrumental && (causes == nil || id.Route != dag.FrontDoor):
		r.Route, r.Through, r.Adjust = id.Route, id.Mediators, id.Adjust
		if id.Route == dag.FrontDoor {
			e.assume(id.Assumptions...)
		}
	case causes != nil:
		r.Route, r.Through = causes[0].Route, causes[0].Instruments
	default:
		e.assume("The equations have the form that they were given, since the graph alone does not identify them.")
	}
	e.found.Routes = append(e.found.Routes, r)
}

// Assumptions words what the route to the cause's effect on the child rests on.
func (c Cause) Assumptions(child string) []string {
	sentences := []string{fmt.Sprintf("The experiment set %s at random, in %d rows like the rest.", c.Parent, c.Experiment.Rows)}
	if c.Route == dag.Instrumental {
		sentences = []string{
			fmt.Sprintf("The instrument (%s) moves %s, with a first-stage F of %.4g.", strings.Join(c.Instruments, ", "), c.Parent, c.Strength),
			fmt.Sprintf("It reaches %s only through %s, and shares no hidden cause with %[1]s.", child, c.Parent),
		}
	}
	if c.Limit == "" {
		return append(sentences, fmt.Sprintf("What is hidden moves %s through one noise, and does not reorder rows as %s changes.", child, c.Parent))
	}
	sentences = append(sentences, fmt.Sprintf("The effect of %s on %s is taken as linear: %s.", c.Parent, child, c.Limit))
	if c.Route == dag.Instrumental {
		sentences = append(sentences, "If the effect differs between rows, this is its average in those that the instrument moves.")
	}
	return sentences
}

// Warnings tells what should make a reader wary of the cause's effect on the child.
func (c Cause) Warnings(child string) []string {
	if c.Route != dag.Instrumental || c.Strength >= mechanism.WeakStrength {
		return nil
	}
	return []string{fmt.Sprintf("weak instrument: %s hardly moves %q (first-stage F = %.2g, where %d is the usual least), "+
		"so the effect on %q may be far from its estimate; go by the interval that the effect command gives",
		suggest.List(c.Instruments), c.Parent, c.Strength, mechanism.WeakStrength, child)}
}

// Untried is the warning for a question that reaches beyond an experiment's values.
func (c Cause) Untried() string {
	return fmt.Sprintf("the experiment tried %q only from %g to %g, so beyond that its effect cannot be told from the hidden cause's", c.Parent, c.Experiment.Low, c.Experiment.High)
}

// warnOfCauses tells, at the time of fitting, what later questions will meet.
func (m *Model) warnOfCauses() {
	for _, n := range m.nodes {
		if n.Confounding == nil {
			continue
		}
		for _, c := range n.Confounding.Causes {
			m.warnings = append(m.warnings, c.Warnings(n.Name)...)
			if c.Route == Unidentified {
				m.warnf("a hidden cause leaves the effect of %q on %q unidentified, so questions that need it will be refused", c.Parent, n.Name)
			}
		}
	}
}
