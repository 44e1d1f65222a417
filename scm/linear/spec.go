package linear

import (
	"slices"
	"strings"

	"github.com/causalflow/causalflow/internal/lavaan"
	"github.com/causalflow/causalflow/scm/dag"
)

// A Spec is a model before it has seen data.
type Spec struct {
	model *lavaan.Model
	// drawn is set for a graph, where a missing edge is a claim that lavaan's
	// default covariances would undo.
	drawn bool
}

// Parse reads lavaan syntax, or any graph that [dag.Parse] reads.
func Parse(text string) (*Spec, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if !dag.IsLavaan(text) {
		graph, err := dag.Parse(text)
		if err != nil {
			return nil, err
		}
		return FromGraph(graph)
	}
	model, err := lavaan.Parse(text)
	if err != nil {
		return nil, err
	}
	return &Spec{model: model}, nil
}

// Load is [Parse] on a file or, if there is no such file, on the argument itself.
func Load(fileOrText string) (*Spec, error) { return dag.LoadWith(fileOrText, Parse) }

// FromGraph gives each directed edge a coefficient and each bidirected edge a
// covariance. A latent variable takes the units of its first indicator by name.
func FromGraph(graph *dag.Graph) (*Spec, error) {
	if err := graph.RequireDecided(); err != nil {
		return nil, err
	}
	model, latent := &lavaan.Model{}, graph.Latent()
	add := func(left string, op lavaan.Op, right string) {
		model.Terms = append(model.Terms, term(left, op, right))
	}
	isLatent := func(name string) bool { return slices.Contains(latent, name) }
	for _, name := range graph.Order() {
		children := graph.Children(name)
		higherOrder := !slices.ContainsFunc(children, func(child string) bool { return !isLatent(child) })
		for _, child := range children {
			if isLatent(name) && (higherOrder || !isLatent(child)) {
				add(name, lavaan.Loading, child)
			} else {
				add(child, lavaan.Regression, name)
			}
		}
		if children == nil && graph.Parents(name) == nil {
			add(name, lavaan.Covariance, name)
		}
	}
	for _, e := range graph.Edges() {
		if e.Kind == dag.Bidirected {
			add(e.From, lavaan.Covariance, e.To)
		}
	}
	return &Spec{model: model, drawn: true}, nil
}

// A role is how a model's statements use a variable.
type role struct {
	latent, outcome, predictor bool
	described                  bool // a statement gives its variance, a covariance or its intercept
	factors                    int  // that it indicates
	indicators                 []string
}

// exogenous variables are conditioned on: they keep their sample means and covariances.
func (r *role) exogenous() bool {
	return r.predictor && !r.latent && !r.outcome && r.factors == 0 && !r.described
}

func (r *role) rootFactor() bool { return r.latent && !r.outcome && r.factors == 0 }

func (r *role) finalOutcome() bool { return r.outcome && !r.predictor && r.factors == 0 }

// rank orders the variables as lavaan does.
func (r *role) rank() int {
	return slices.Index([]bool{
		!r.latent && r.factors > 0, !r.latent && r.outcome, !r.latent && r.predictor, !r.latent, true,
	}, true)
}

// roles returns the variables, observed ones first, and the role of each.
func (s *Spec) roles() ([]string, map[string]*role) {
	var names []string
	roles := map[string]*role{}
	of := func(name string) *role {
		if roles[name] == nil {
			roles[name], names = &role{}, append(names, name)
		}
		return roles[name]
	}
	for _, t := range s.model.Terms {
		switch left := of(t.Left); t.Op {
		case lavaan.Loading:
			left.latent, left.indicators = true, append(left.indicators, t.Right)
			of(t.Right).factors++
		case lavaan.Regression:
			left.outcome, of(t.Right).predictor = true, true
		case lavaan.Covariance:
			left.described, of(t.Right).described = true, true
		default:
			left.described = true
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return roles[a].rank() - roles[b].rank() })
	return names, roles
}
