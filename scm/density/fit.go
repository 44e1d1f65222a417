package density

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/suggest"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	// DefaultKind is the flow that is fitted unless the options name another.
	DefaultKind = "nsf"

	fewestRows = 20
	// mostLevels of a category can share one coordinate before a flow blurs them.
	mostLevels = 30
	// fillRounds is how often the gaps are filled from the flow and the flow is fitted again.
	fillRounds = 2
	// mostWeights fit in a model file, at 25 bytes each.
	mostWeights = 10_000_000
)

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	// Columns are those to model. None means all but constants, labels and free text.
	Columns []string
	// Types override the inferred ones; see [mechanism.Declare].
	Types map[string]mechanism.Type
	// Intervened is as in [scm.Options]. Rows from experiments are left out.
	Intervened string
	// Spec chooses the flow. Its dimensions and seed are set for it.
	Spec catalog.Spec
	// Training sets the epochs, the batch, the seed and the rest, but not the weights.
	Training flows.Options
}

// Fit learns the joint distribution of a table's columns. It uses every row, whatever its gaps.
func Fit(ctx context.Context, data *table.Table, opts Options) (*Model, error) {
	m := new(Model)
	data, err := m.withoutExperiments(data, opts.Intervened)
	if err != nil {
		return nil, err
	}
	values, err := m.chooseColumns(data, opts)
	if err != nil {
		return nil, err
	}
	opts.Spec.Kind, opts.Spec.Seed = cmp.Or(opts.Spec.Kind, DefaultKind), opts.Training.Seed
	opts.Spec.Dim, opts.Spec.Context, opts.Training.Weights = len(values), 0, nil
	rng := rand.New(rand.NewPCG(opts.Training.Seed, 0))
	coordinates, logJacobian := m.encode(values, func(int) float64 { return rng.Float64() })

	complete := completeRows(coordinates)
	filled, gappy := startingRows(coordinates, complete, rng), data.Rows()-len(complete)
	for round := 0; ; round++ {
		if m.Flow, err = newFlow(opts.Spec); err != nil {
			return nil, err
		}
		if m.report, err = m.Flow.Fit(ctx, filled, nil, opts.Training); err != nil {
			return nil, err
		}
		if gappy == 0 || round == fillRounds || round > 0 && 20*gappy < data.Rows() {
			m.report.Loss -= stat.Mean(logJacobian, nil) // back to the data's own units
			m.warnOfTraining(gappy)
			return m, nil
		}
		if filled, err = m.fill(ctx, data, coordinates, 1, opts.Training.Seed, func(_ int, draws []float64) float64 { return draws[0] }); err != nil {
			return nil, err
		}
	}
}

func newFlow(spec catalog.Spec) (*catalog.Model, error) {
	flow, err := catalog.New(spec)
	if err != nil {
		return nil, err
	}
	if weights := ad.Count(flow.Params()); weights > mostWeights {
		return nil, fmt.Errorf("this flow has %d weights, and a model file holds %d; use fewer layers or narrower ones", weights, mostWeights)
	}
	return flow, nil
}

func (m *Model) warnf(format string, args ...any) {
	m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
}

func (m *Model) warnOfTraining(gappy int) {
	if gappy > 0 {
		m.warnf("%d rows have missing values, inferred from the rest of each row", gappy)
	}
	if m.report.Recoveries > 0 {
		m.warnf("training diverged %d times, and went on from its best point with smaller steps", m.report.Recoveries)
	}
	if m.report.Exhausted {
		m.warnf("training was still improving when it stopped after %d steps; --epochs can ask for more", m.report.Steps)
	}
}

func (m *Model) withoutExperiments(data *table.Table, name string) (*table.Table, error) {
	if name == "" {
		return data, nil
	}
	column, err := data.Column(name)
	if err != nil {
		return nil, err
	}
	var observed []int
	codes, _ := column.Categories()
	for i, code := range codes {
		if math.IsNaN(code) {
			observed = append(observed, i)
		}
	}
	if left := data.Rows() - len(observed); left > 0 {
		m.warnf("left out %d rows from experiments, which follow another distribution", left)
	}
	return data.Take(observed), nil
}

func (m *Model) chooseColumns(data *table.Table, opts Options) (scm.Values, error) {
	if data.Rows() < fewestRows {
		return nil, fmt.Errorf("too few rows to fit a flow: %d, where it takes at least %d", data.Rows(), fewestRows)
	}
	names := opts.Columns
	if names == nil {
		names = slices.DeleteFunc(data.Names(), func(name string) bool { return name == opts.Intervened })
	}
	for _, name := range slices.Sorted(maps.Keys(opts.Types)) {
		if _, err := data.Column(name); err != nil {
			return nil, fmt.Errorf("a type is given for %q: %w", name, err)
		}
	}
	var columns []mechanism.Column
	var values scm.Values
	for _, name := range names {
		column, err := readColumn(data, name, opts)
		if opts.Columns == nil && (errors.Is(err, mechanism.ErrConstant) || errors.Is(err, mechanism.ErrEmpty) || errors.Is(err, mechanism.ErrFreeText)) {
			m.warnf("left out: %v", err)
			continue
		}
		if err != nil {
			return nil, err
		}
		columns, values, m.Axes = append(columns, column), append(values, column.Data), append(m.Axes, newAxis(column))
	}
	if columns == nil {
		return nil, errors.New("no column holds a variable to model")
	}
	if names := mechanism.Dependent(columns); names != nil {
		return nil, fmt.Errorf("the columns %s are exactly dependent, so their density is unbounded; leave one out with --columns", suggest.List(names))
	}
	return values, nil
}

func readColumn(data *table.Table, name string, opts Options) (mechanism.Column, error) {
	column, err := data.Column(name)
	if err != nil {
		return mechanism.Column{}, err
	}
	typed, err := mechanism.Declare(column, opts.Types[column.Name()])
	if err == nil && (len(typed.Levels) > mostLevels || opts.Columns == nil && column.Unnamed()) {
		err = fmt.Errorf("column %q %w", column.Name(), mechanism.ErrFreeText)
	}
	return typed, err
}

// startingRows are the complete ones or, where those are scarce, all with borrowed values.
func startingRows(coordinates scm.Values, complete []int, rng *rand.Rand) scm.Values {
	if 2*len(complete) > coordinates.Rows() {
		return coordinates.Take(complete)
	}
	start := coordinates.Take(rng.Perm(coordinates.Rows()))
	for j, column := range start {
		for i := range column {
			for math.IsNaN(column[i]) {
				column[i] = coordinates[j][rng.IntN(len(column))]
			}
		}
	}
	return start
}
