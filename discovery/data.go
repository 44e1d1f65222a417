package discovery

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// MinRows is the fewest rows from which anything is concluded.
const MinRows = 20

// A dataset is the variables of one search.
type dataset struct {
	variables []*variable
	rows      int
	warnings  []string
}

// A variable is a column, with what discovery needs to know about it.
type variable struct {
	mechanism.Column
	// A number's Data are standardised and perhaps tamed, and these lead back.
	centre, unit float64
	tamed        *taming
	gaps         bool
	// set marks the rows in which an experiment set the variable; nil if there are none.
	set []bool
	// graded is the variable as an effect when it is discrete, and nil otherwise.
	graded *mechanism.Column
	// doubt is how many nats of a ratio the variable's ties could account for.
	doubt float64
}

func (v *variable) wasSet(row int) bool { return v.set != nil && v.set[row] }

func (d *dataset) warnf(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// load reads the columns that the options choose, in canonical order.
func load(data *table.Table, opts Options) (*dataset, error) {
	if data.Rows() < MinRows {
		return nil, fmt.Errorf("too few rows: discovery needs at least %d, and the data have %d", MinRows, data.Rows())
	}
	columns, err := opts.choose(data)
	if err != nil {
		return nil, err
	}
	if len(columns) > mostColumns {
		return nil, fmt.Errorf("discovery takes up to %d columns, and the data have %d; choose some with --columns", mostColumns, len(columns))
	}
	d := &dataset{rows: data.Rows()}
	for _, column := range columns {
		if err := d.add(column, len(opts.Columns) > 0); err != nil {
			return nil, err
		}
	}
	if err := d.refuseDependent(); err != nil {
		return nil, err
	}
	for _, v := range d.variables {
		d.dropStrays(v)
	}
	if err := d.markExperiments(data, opts.Intervened); err != nil {
		return nil, err
	}
	d = d.canonical(opts.Seed)
	if limit := opts.maxRows(); d.rows > limit {
		d.warnf("used a random %d of the %d rows; raise the limit on rows to use more", limit, d.rows)
		d = d.take(array.Span(0, len(d.variables)), array.Span(0, limit))
	}
	d.dropSparse()
	if len(d.variables) < 2 {
		reasons := append([]string{"discovery needs at least two usable columns"}, d.warnings...)
		return nil, errors.New(strings.Join(reasons, "; "))
	}
	return d, nil
}

// dropSparse leaves out the variables that have too little in the rows in use, and marks those with gaps.
func (d *dataset) dropSparse() {
	var gappy []string
	d.variables = slices.DeleteFunc(d.variables, func(v *variable) bool {
		values, counts := tally(v.Data)
		present := total(counts)
		if present < MinRows || len(values) < 2 {
			d.warnf("column %q has too few values (%d, of which %d differ), so it was left out", v.Name, present, len(values))
			return true
		}
		v.gaps = present < d.rows
		if v.gaps {
			gappy = append(gappy, fmt.Sprintf("%q lacks %d", v.Name, d.rows-present))
		}
		return false
	})
	slices.Sort(gappy)
	if gappy != nil {
		d.warnf("cells are missing, and each comparison uses the rows that have what it needs: %s", strings.Join(gappy, ", "))
	}
}

// requireRows refuses a test between all the variables if too few rows have them all.
func (d *dataset) requireRows() error {
	if rows := len(d.complete(array.Span(0, len(d.variables)))); rows < MinRows {
		return fmt.Errorf("too few rows: discovery needs at least %d, and only %d have all of %s", MinRows, rows, suggest.List(d.names()))
	}
	return nil
}

// add makes a variable of the column, or warns why it is none.
func (d *dataset) add(column *table.Column, askedFor bool) error {
	c, err := mechanism.Infer(column)
	switch {
	case errors.Is(err, mechanism.ErrConstant), errors.Is(err, mechanism.ErrEmpty), errors.Is(err, mechanism.ErrFreeText):
		d.warnf("%v, so it was left out", err)
	case err != nil:
		return err
	case !askedFor && (column.Unnamed() || isID(c)):
		d.warnf("column %q looks like an id, so it was left out; list it among the columns to keep it", c.Name)
	default:
		d.variables = append(d.variables, &variable{Column: c, unit: 1})
	}
	return nil
}

var idName = regexp.MustCompile(`(?i:(^|[^a-z])(id|rownames|index|key)$)|[a-z]I[dD]$`)

// isID reports whether a column holds whole numbers that never repeat, and is
// either named like an id or counts the rows. A run of years is no id.
func isID(c mechanism.Column) bool {
	values, _ := tally(c.Data)
	if len(values) < len(c.Data) || slices.ContainsFunc(values, func(x float64) bool { return x != math.Floor(x) }) {
		return false
	}
	first, last := values[0], values[len(values)-1]
	years := first >= 1500 && last <= 2200
	return idName.MatchString(c.Name) || last-first == float64(len(values)-1) && !years
}

func (d *dataset) refuseDependent() error {
	columns := make([]mechanism.Column, len(d.variables))
	for j, v := range d.variables {
		columns[j] = v.Column
	}
	if names := mechanism.Dependent(columns); names != nil {
		return fmt.Errorf("columns %s determine each other exactly, so no data can tell which is the cause; exclude one of them", suggest.List(names))
	}
	return nil
}

// take returns a copy of the given variables at the given rows.
func (d *dataset) take(variables, rows []int) *dataset {
	part := &dataset{rows: len(rows), warnings: d.warnings}
	for _, j := range variables {
		v := *d.variables[j]
		v.Data, v.set = array.Pick(v.Data, rows), array.Pick(v.set, rows)
		if v.graded != nil {
			v.graded = &mechanism.Column{Variable: v.graded.Variable, Data: array.Pick(v.graded.Data, rows)}
		}
		part.variables = append(part.variables, &v)
	}
	return part
}

func (d *dataset) names() []string {
	names := make([]string, len(d.variables))
	for j, v := range d.variables {
		names[j] = v.Name
	}
	return names
}
