package causal

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
)

const (
	// free is the operator of a lever whose value a search will choose.
	free = "?"

	// A scan finds the nearest stretch that meets the goal, even where the
	// response is not monotone; halving then finds its edge.
	scanSteps = 24
	halvings  = 28
)

// A Goal is a query's target, and how the search for it went.
type Goal struct {
	Target Condition `json:"target"`
	Vary   []string  `json:"vary"`
	// Reached counts the rows that meet the target, with or without a change.
	Reached int `json:"reached"`
}

func (q Query) freeLevers() []Intervention {
	levers := make([]Intervention, len(q.Vary))
	for k, name := range q.Vary {
		levers[k] = Intervention{variable: name, operator: free}
	}
	return levers
}

// A goal is a target bound to a model.
type goal struct {
	*policy
	outcome int
	holds   func(y float64) bool
}

func (p *policy) bindGoal() (g *goal, err error) {
	if p.Target == nil {
		return nil, nil
	}
	g = &goal{policy: p}
	if g.outcome, err = p.model.Index(p.Target.Variable); err != nil {
		return nil, err
	}
	y := p.model.Node(g.outcome)
	if y.Values == nil && (p.Target.Operator == "=" || p.Target.Operator == "!=") {
		return nil, fmt.Errorf("%s: %q is a quantity, so give the target with >= or <=", p.Target, y.Name)
	}
	for _, l := range p.levers[len(p.Do):] {
		switch x := p.model.Node(l.index); {
		case !slices.Contains(p.model.Graph().Ancestors(y.Name), x.Name):
			return nil, fmt.Errorf("%q does not affect %q in this graph; vary one of its causes", x.Name, y.Name)
		case x.Values == nil && x.Summary.Observed == 0:
			return nil, fmt.Errorf("the model has seen no values of %q, so there is no range in which to vary it", x.Name)
		}
	}
	g.holds, err = p.Target.test(y.Variable)
	return g, err
}

// A search holds, for each row, the cheapest change found so far.
type search struct {
	*goal
	world   *scm.World
	actions []scm.Action // with the free levers idle
	draws   int

	cost  []float64 // in the lever's standard deviations
	lever []int     // an index into actions
	value []float64
}

// seek writes into the actions each row's cheapest change that meets the goal,
// and reports which rows then meet it.
func (g *goal) seek(world *scm.World, actions []scm.Action, draws int) ([]bool, error) {
	rows := len(actions[0].Scale)
	s := &search{g, world, actions, draws, make([]float64, rows), make([]int, rows), make([]float64, rows)}
	idle, err := world.Predict(forEachDraw(actions, draws)...)
	if err != nil {
		return nil, err
	}
	reached := s.meets(idle)
	for i := range rows {
		if !reached[i] {
			s.cost[i] = math.Inf(1)
		}
	}
	for k := len(g.Do); k < len(g.levers); k++ {
		if err := s.vary(k, idle[g.levers[k].index]); err != nil {
			return nil, err
		}
	}
	for i := range rows {
		if !reached[i] && !math.IsInf(s.cost[i], 1) {
			reached[i], actions[s.lever[i]].Scale[i], actions[s.lever[i]].Shift[i] = true, 0, s.value[i]
		}
	}
	return reached, nil
}

// meets judges an uncertain outcome as the answer shows it: a quantity by its
// mean, and a level by whether the goal is more likely than not.
func (s *search) meets(after scm.Values) []bool {
	var met []bool
	quantity := s.model.Node(s.outcome).Values == nil
	for draws := range slices.Chunk(after[s.outcome], s.draws) {
		holding := 0.0
		for _, y := range draws {
			holding += array.Indicator(s.holds(y))
		}
		met = append(met, quantity && s.holds(meanOf(draws)) || !quantity && 2*holding > float64(s.draws))
	}
	return met
}

// try sets lever k to one value for each row, notes the changes that are the cheapest yet, and says which met the goal.
func (s *search) try(k int, from, values []float64) ([]bool, error) {
	actions, x := slices.Clone(s.actions), s.model.Node(s.levers[k].index)
	actions[k] = scm.Action{Variable: actions[k].Variable, Scale: make([]float64, len(values)), Shift: values}
	after, err := s.world.Predict(forEachDraw(actions, s.draws)...)
	if err != nil {
		return nil, err
	}
	met := s.meets(after)
	for i, value := range values {
		cost := math.Abs(value-from[i]) / cmp.Or(x.Summary.SD, 1)
		if x.Type == mechanism.Unordered {
			cost = 2 // as for switching an even binary variable
		}
		if met[i] && cost < s.cost[i] {
			s.cost[i], s.lever[i], s.value[i] = cost, k, value
		}
	}
	return met, nil
}

func (s *search) vary(k int, idle []float64) error {
	var from []float64
	for draws := range slices.Chunk(idle, s.draws) {
		from = append(from, meanOf(draws))
	}
	x := s.model.Node(s.levers[k].index)
	for _, level := range x.Values {
		if _, err := s.try(k, from, slices.Repeat([]float64{level}, len(from))); err != nil {
			return err
		}
	}
	if x.Values != nil {
		return nil
	}
	low, high := reach(x, s.Extrapolate)
	if err := s.scan(k, from, low); err != nil {
		return err
	}
	return s.scan(k, from, high)
}

// reach is the range to search: that of the data or, to extrapolate, up to three times it.
func reach(x scm.Node, extrapolate bool) (low, high float64) {
	low, high = x.Summary.Min, x.Summary.Max
	if !extrapolate {
		return low, high
	}
	low, high = 2*low-high, 2*high-low
	switch x.Type {
	case mechanism.Continuous:
		return low, high
	case mechanism.Bounded:
		return max(low, x.Low), min(high, x.High)
	default:
		return max(low, 0), high
	}
}

// scan searches from each row's value toward one edge.
func (s *search) scan(k int, from []float64, edge float64) error {
	whole := s.model.Node(s.levers[k].index).Type == mechanism.Count
	// The goal is unmet at the share short[i] of the way, and met at enough[i].
	short, enough := make([]float64, len(from)), slices.Repeat([]float64{math.Inf(1)}, len(from))
	shares, values := make([]float64, len(from)), make([]float64, len(from))
	for step := 1; step <= scanSteps+halvings; step++ {
		for i := range from {
			shares[i] = min(float64(step)/scanSteps, 1, (short[i]+enough[i])/2)
			values[i] = from[i] + shares[i]*(edge-from[i])
			if whole {
				values[i] = math.Round(values[i])
			}
		}
		met, err := s.try(k, from, values)
		if err != nil {
			return err
		}
		for i := range from {
			if met[i] {
				enough[i] = shares[i]
			} else {
				short[i] = shares[i]
			}
		}
	}
	return nil
}
