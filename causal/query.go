package causal

import (
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// A Query is a set of interventions and the way to answer them. Apart from Do,
// the zero value gives the defaults.
type Query struct {
	Do []Intervention
	// Where limits the interventions to rows whose facts meet every condition.
	Where []Condition
	// Extrapolate allows a value beyond the data's edge by more than their whole range.
	Extrapolate bool
	Seed        uint64

	// Draws asks a counterfactual for that many sampled rows for each row, in
	// place of the mean or the likeliest level.
	Draws int
	// Interval adds 95% limits to a counterfactual. They cover what the row
	// leaves open and the uncertainty of the fit.
	Interval bool
	// Intervened names a column that holds, in each row, the variable that an
	// experiment set. In the counterfactual it stays as it was set.
	Intervened string

	// Target asks a counterfactual for the smallest change that makes each row
	// meet a condition. The change is to one of the Vary variables, on top of Do.
	Target *Condition
	Vary   []string

	// Given describes the units to intervene on, as they were beforehand.
	Given []Condition
}

// A policy is a query checked against a model.
type policy struct {
	Query
	model  *scm.Model
	levers []lever
	// affected are the levers and all that follows from them, in causal order.
	affected       []int
	identification scm.Identification
}

// A lever is an intervention bound to its variable.
type lever struct {
	Intervention
	index   int
	operand mechanism.Variable
	amount  float64 // unless a column holds one for each row
}

// bind refuses a query that the data do not answer, for particular rows or else for the population.
func (q Query) bind(model *scm.Model, rows bool) (p *policy, err error) {
	p = &policy{Query: q, model: model}
	var names []string
	for _, iv := range slices.Concat(q.Do, q.freeLevers()) {
		l, err := bindLever(iv, model, q.Extrapolate)
		if err != nil {
			return nil, err
		}
		if _, taken := p.lever(l.index); taken {
			return nil, fmt.Errorf("%q has more than one intervention; give it one", iv.variable)
		}
		p.levers, names = append(p.levers, l), append(names, model.Node(l.index).Name)
	}
	downstream := model.Graph().Descendants(names...)
	for j, n := range model.Nodes() {
		if slices.Contains(downstream, n.Name) {
			p.affected = append(p.affected, j)
		}
	}
	p.identification, err = model.Identify(p.question(rows))
	return p, err
}

func (p *policy) question(rows bool) scm.Question {
	q := scm.Question{Rows: rows}
	for _, l := range p.levers {
		if name := p.model.Node(l.index).Name; l.operator == "=" {
			q.Set = append(q.Set, name)
		} else {
			q.Shifted = append(q.Shifted, name)
		}
	}
	for _, c := range slices.Concat(p.Where, p.Given) {
		q.Given = append(q.Given, c.Variable)
	}
	return q
}

func bindLever(iv Intervention, model *scm.Model, extrapolate bool) (l lever, err error) {
	l.Intervention = iv
	if l.index, err = model.Index(iv.variable); err != nil {
		return l, err
	}
	n := model.Node(l.index)
	if iv.operator == free {
		return l, nil
	}
	l.operand, err = iv.operand(n.Variable)
	if err != nil || iv.column != "" {
		return l, err
	}
	l.amount, err = l.operand.Parse(iv.value)
	switch {
	case err != nil && l.operand.Type == mechanism.Ordinal && !n.IsText(), err == nil && !l.operand.Allows(l.amount):
		return l, fmt.Errorf("%s: %q takes %s; to set it between them, fit with --type '%s=continuous'", iv, n.Name, n.Domain(), n.Name)
	case err != nil:
		return l, err
	case iv.operator == "=" && !extrapolate && n.Summary.Far(l.amount):
		return l, tooFar(n, l.amount)
	}
	return l, nil
}

func tooFar(n scm.Node, x float64) error {
	return fmt.Errorf("%s = %g is far outside the data, where it runs from %g to %g, so any answer would be a guess; pass --extrapolate to get one anyway",
		n.Name, x, n.Summary.Min, n.Summary.Max)
}

func (p *policy) lever(j int) (lever, bool) {
	at := slices.IndexFunc(p.levers, func(l lever) bool { return l.index == j })
	if at < 0 {
		return lever{}, false
	}
	return p.levers[at], true
}

// A plan is a policy applied to one table's rows.
type plan struct {
	actions  []scm.Action
	targeted []bool
	set      []int // the variable that an experiment set in each row; may be nil
	// skipped counts the rows left alone for want of a cell that the policy needs.
	skipped int
}

func (p *policy) plan(data *table.Table) (*plan, error) {
	pl := &plan{targeted: slices.Repeat([]bool{true}, data.Rows())}
	for _, c := range p.Where {
		untested, err := c.narrow(pl.targeted, p.model, data)
		if err != nil {
			return nil, err
		}
		pl.skipped += untested
	}
	for _, l := range p.levers {
		amounts, err := l.amounts(data)
		if err != nil {
			return nil, err
		}
		action := scm.Action{Variable: l.index, Scale: make([]float64, len(amounts)), Shift: amounts}
		for i, amount := range amounts {
			if math.IsNaN(amount) && pl.targeted[i] {
				pl.targeted[i] = false
				pl.skipped++
			}
			action.Scale[i], action.Shift[i] = l.affine(amount)
		}
		pl.actions = append(pl.actions, action)
	}
	return pl, nil
}

func (l lever) amounts(data *table.Table) ([]float64, error) {
	if l.column == "" {
		return slices.Repeat([]float64{l.amount}, data.Rows()), nil
	}
	column, err := data.Column(l.column)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Intervention, err)
	}
	return l.operand.Read(column)
}

// holdExperiments keeps a variable that an experiment set from following its parents.
func (p *policy) holdExperiments(pl *plan, data *table.Table, facts scm.Values) error {
	set, err := p.model.Experiments(data, p.Intervened)
	pl.set = set
	for i, j := range set {
		if j < 0 || !slices.Contains(p.affected, j) || math.IsNaN(facts[j][i]) {
			continue
		}
		at := slices.IndexFunc(pl.actions, func(a scm.Action) bool { return a.Variable == j })
		if at < 0 {
			idle := scm.Action{Variable: j, Scale: slices.Repeat([]float64{1}, len(set)), Shift: make([]float64, len(set))}
			at, pl.actions = len(pl.actions), append(pl.actions, idle)
		}
		a := pl.actions[at]
		a.Scale[i], a.Shift[i] = 0, a.Scale[i]*facts[j][i]+a.Shift[i]
	}
	return err
}

func takeActions(actions []scm.Action, rows []int) []scm.Action {
	taken := make([]scm.Action, len(actions))
	for k, action := range actions {
		taken[k] = action.Take(rows)
	}
	return taken
}

func forEachDraw(actions []scm.Action, draws int) []scm.Action {
	if draws == 1 {
		return actions
	}
	return takeActions(actions, scm.RepeatEach(len(actions[0].Scale), draws))
}

// predict runs the actions on a world with the given draws a row, and refuses
// to push a lever far outside the data.
func (p *policy) predict(world *scm.World, actions []scm.Action, draws int) (scm.Values, error) {
	after, err := world.Predict(actions...)
	if err != nil || p.Extrapolate {
		return after, err
	}
	for _, l := range p.levers {
		n := p.model.Node(l.index)
		for unit, x := range after[l.index] {
			if n.Summary.Far(x) && !n.Summary.Far(world.Values[l.index][unit]) {
				return nil, scm.RowError{Row: unit / draws, Variable: n.Name, Err: tooFar(n, x)}
			}
		}
	}
	return after, nil
}
