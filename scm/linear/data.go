package linear

import (
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// observations are the columns of a model's observed variables.
type observations struct {
	source   []*table.Column
	columns  []mechanism.Column
	rows     []int // those that the fit uses
	missing  int   // cells, in those rows
	warnings []string
}

func observe(data *table.Table, l *layout, listwise bool) (*observations, error) {
	for _, name := range l.names[l.observed:] {
		if data.Has(name) {
			return nil, fmt.Errorf("%q is a latent variable of the model but also a column of the data; rename one", name)
		}
	}
	o, data := &observations{}, data.Answering(l.names[:l.observed])
	for _, name := range l.names[:l.observed] {
		if err := o.addColumn(data, name, l.roles[name].exogenous()); err != nil {
			return nil, err
		}
	}
	o.chooseRows(data.Rows(), listwise)
	if len(o.rows) <= l.observed {
		return nil, fmt.Errorf("too few rows: %d for %d observed variables; the fit needs more rows than variables", len(o.rows), l.observed)
	}
	if names := mechanism.Dependent(o.columns); names != nil {
		return nil, fmt.Errorf("the columns %s are exact linear functions of each other; leave one out of the model", suggest.List(names))
	}
	return o, nil
}

func (o *observations) addColumn(data *table.Table, name string, exogenous bool) error {
	column, err := data.Column(name)
	if err != nil {
		return err
	}
	o.source = append(o.source, column)
	read := mechanism.Column{Variable: mechanism.Variable{Name: name, Type: mechanism.Continuous}}
	if column.IsNumeric() {
		read.Data, err = column.Numbers()
		o.columns = append(o.columns, read)
		return err
	}
	var levels []string
	read.Data, levels = column.Categories()
	if len(levels) > 2 || len(levels) == 2 && !exogenous {
		return fmt.Errorf("%q holds text (%s), and a linear model takes text only as a predictor with two levels; "+
			"code it as numbers, or as a 0/1 column for each level but one", name, suggest.List(levels))
	}
	if len(levels) == 2 {
		read.Variable = mechanism.Category(name, levels...)
		o.warnings = append(o.warnings, fmt.Sprintf("%q counts %q as 0 and %q as 1", name, levels[0], levels[1]))
	}
	o.columns = append(o.columns, read)
	return nil
}

func (o *observations) chooseRows(rows int, listwise bool) {
	for i := range rows {
		gaps := 0
		for _, c := range o.columns {
			if math.IsNaN(c.Data[i]) {
				gaps++
			}
		}
		if gaps == 0 || !listwise && gaps < len(o.columns) {
			o.rows, o.missing = append(o.rows, i), o.missing+gaps
		}
	}
	if dropped := rows - len(o.rows); dropped > 0 {
		o.warnings = append(o.warnings, fmt.Sprintf("left out %d of %d rows for their missing values", dropped, rows))
	}
}

// known returns a variable's values in the given rows, without the missing ones.
func (o *observations) known(v int, rows []int) []float64 {
	return slices.DeleteFunc(array.Pick(o.columns[v].Data, rows), math.IsNaN)
}
