package causal

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// A Summary says what the interventions changed, over the rows that they reached.
type Summary struct {
	Do    []Intervention `json:"do"`
	Where []Condition    `json:"where,omitempty"`

	// Goal is set if the query had a target.
	Goal *Goal `json:"goal,omitempty"`

	Rows     int `json:"rows"`
	Targeted int `json:"targeted"`
	// Unsupported counts the rows that were moved outside the data's joint support.
	Unsupported int `json:"unsupported"`
	// Changes has the variables intervened on and all that follow from them, in causal order.
	Changes []Change `json:"changes"`
	// Identification says why the data answer the query, and on what that rests.
	Identification scm.Identification `json:"identification"`
	Warnings       []string           `json:"warnings"`
}

// A Change is what happened to one variable. For text, only Levels has meaning, and the rest is NaN.
type Change struct {
	Variable string `json:"variable"`
	// Before and After are means, and Change is their difference.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Change float64 `json:"change"`
	// Least and Most are the extremes of the rows' own changes, or NaN if the data do not determine those.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
	// Interval has the 95% limits of Change, if the query asked for them.
	Interval *Interval     `json:"interval,omitempty"`
	Levels   []LevelChange `json:"levels,omitempty"`
}

// An Interval is a range of values.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// A LevelChange gives the share of rows at one level.
type LevelChange struct {
	Level  string  `json:"level"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// A tally holds the sums behind a Summary.
type tally struct {
	rows, targeted, unsupported, skipped, reached int
	variables                                     []variableTally // as in policy.affected
}

type variableTally struct {
	index                     int
	levels                    []float64
	before, change            float64
	least, most               float64
	sharesBefore, sharesAfter []float64
	redrawn                   []float64 // the sum of the changes under each redrawn model
}

func (p *policy) newTally() *tally {
	t := &tally{variables: make([]variableTally, len(p.affected))}
	for a, j := range p.affected {
		levels := p.model.Node(j).Values
		t.variables[a] = variableTally{
			index: j, levels: levels, least: math.Inf(1), most: math.Inf(-1),
			sharesBefore: make([]float64, len(levels)), sharesAfter: make([]float64, len(levels)),
		}
		if p.Interval {
			t.variables[a].redrawn = make([]float64, intervalDraws)
		}
	}
	return t
}

func (t *tally) record(b *batch) {
	t.targeted += len(b.rows)
	for i := range b.rows {
		t.unsupported += array.Count(b.mostlyUnsupported(i))
		t.reached += array.Count(b.reached != nil && b.reached[i])
	}
	for a := range t.variables {
		v := &t.variables[a]
		for i := range b.rows {
			before, after := b.before[v.index][i*b.draws:][:b.draws], b.after[v.index][i*b.draws:][:b.draws]
			was := meanOf(before)
			change := meanOf(after) - was
			v.before, v.change = v.before+was, v.change+change
			v.least, v.most = min(v.least, change), max(v.most, change)
			if v.levels != nil {
				addShares(v.sharesBefore, v.levels, before)
				addShares(v.sharesAfter, v.levels, after)
			}
		}
	}
}

func (t *tally) merge(other *tally) {
	t.targeted += other.targeted
	t.unsupported += other.unsupported
	t.reached += other.reached
	for a, from := range other.variables {
		v := &t.variables[a]
		v.before, v.change = v.before+from.before, v.change+from.change
		v.least, v.most = min(v.least, from.least), max(v.most, from.most)
		floats.Add(v.sharesBefore, from.sharesBefore)
		floats.Add(v.sharesAfter, from.sharesAfter)
		floats.Add(v.redrawn, from.redrawn)
	}
}

func (c *counterfactuals) summary() (Summary, error) { return c.summarise(c.total) }

func (p *policy) summarise(t *tally) (Summary, error) {
	switch {
	case t.rows == 0:
		return Summary{}, errors.New("the table has no rows")
	case t.targeted == 0 && len(p.Where) > 0:
		return Summary{}, fmt.Errorf("none of the %d rows meets %v; check the values' spelling and units", t.rows, p.Where)
	case t.targeted == 0:
		return Summary{}, fmt.Errorf("none of the %d rows has a value for %v", t.rows, p.Do)
	}
	s := Summary{Do: p.Do, Where: p.Where, Rows: t.rows, Targeted: t.targeted, Unsupported: t.unsupported}
	s.Identification, s.Warnings = p.identification, slices.Clone(p.identification.Warnings)
	if p.Target != nil {
		s.Goal = &Goal{Target: *p.Target, Vary: p.Vary, Reached: t.reached}
	}
	for _, v := range t.variables {
		c := v.summarise(p.model.Node(v.index).Variable, float64(t.targeted))
		if !p.identification.Rows {
			c.Least, c.Most = math.NaN(), math.NaN()
		}
		s.Changes = append(s.Changes, c)
	}
	if t.skipped > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%d of %d rows were left as they are, because a cell that the intervention or its condition needs is missing", t.skipped, t.rows))
	}
	if t.unsupported > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%d of %d rows are moved outside the support of the data, so their answers are extrapolated; the output marks them as unsupported", t.unsupported, t.targeted))
	}
	return s, nil
}

func (v variableTally) summarise(variable mechanism.Variable, rows float64) Change {
	c := Change{Variable: variable.Name, Before: v.before / rows, After: (v.before + v.change) / rows, Change: v.change / rows, Least: v.least, Most: v.most}
	if variable.IsText() {
		none := math.NaN()
		c = Change{Variable: variable.Name, Before: none, After: none, Change: none, Least: none, Most: none}
	} else if v.redrawn != nil {
		low, high := limits(slices.Clone(v.redrawn))
		c.Interval = &Interval{low / rows, high / rows}
	}
	for level, value := range v.levels {
		c.Levels = append(c.Levels, LevelChange{variable.Spell(value), v.sharesBefore[level] / rows, v.sharesAfter[level] / rows})
	}
	return c
}
