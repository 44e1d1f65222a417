package density

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/atomicfile"
	"github.com/causalflow/causalflow/internal/modelfile"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

// A Model is the joint distribution of some columns. It is safe for concurrent use.
type Model struct {
	content
	report   flows.Report
	warnings []string
}

// content is what a model file holds, as docs/model-format.md describes it.
type content struct {
	Axes []*axis        `json:"columns"`
	Flow *catalog.Model `json:"flow"`
}

// Columns names the modelled columns.
func (m *Model) Columns() []string {
	return array.Map(m.Axes, func(a *axis) string { return a.Name })
}

// Spec describes the flow.
func (m *Model) Spec() catalog.Spec { return m.Flow.Spec }

// Bound reports whether the model's log-densities are only lower bounds.
func (m *Model) Bound() bool { return m.Flow.Padding > 0 }

// Report tells how training went. It is zero for a loaded model.
func (m *Model) Report() flows.Report { return m.report }

// Warnings tells what [Fit] left out, filled in or could not finish.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

// Sample draws n new rows.
func (m *Model) Sample(ctx context.Context, n int, rng *rand.Rand) (*table.Table, error) {
	drawn, err := m.Flow.Sample(ctx, n, nil, rng)
	if err != nil {
		return nil, err
	}
	columns := make([]*table.Column, len(drawn))
	for j, a := range m.Axes {
		for i, coordinate := range drawn[j] {
			drawn[j][i] = a.decode(coordinate)
		}
		columns[j] = a.Write(drawn[j])
	}
	return table.New(columns...)
}

// read allows any number in a continuous column: an unheard-of value is what scoring is for.
func (m *Model) read(data *table.Table) (scm.Values, error) {
	data = data.Answering(m.Columns())
	values := make(scm.Values, len(m.Axes))
	for j, a := range m.Axes {
		column, err := data.Column(a.Name)
		if err != nil {
			return nil, err
		}
		if a.Values != nil {
			values[j], err = a.Read(column)
		} else {
			values[j], err = column.Numbers()
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// encode returns the flow's coordinates, and each row's log-Jacobian.
func (m *Model) encode(values scm.Values, share func(j int) float64) (scm.Values, []float64) {
	coordinates, logJacobian := make(scm.Values, len(values)), make([]float64, values.Rows())
	for j, a := range m.Axes {
		coordinates[j] = make([]float64, len(logJacobian))
		for i, x := range values[j] {
			coordinate, logSlope := a.encode(x, share(j))
			coordinates[j][i] = coordinate
			logJacobian[i] += logSlope
		}
	}
	return coordinates, logJacobian
}

// Save writes the model to a file, whole or not at all. The file holds no training rows.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Encode) }

// Load reads a file that [Model.Save] wrote, in this release or an earlier one.
func Load(path string) (*Model, error) { return modelfile.Load(path, Decode) }

// Encode is [Model.Save] to a stream.
func (m *Model) Encode(w io.Writer) error { return modelfile.Write(w, modelfile.Density, m.content) }

// Decode is [Load] from a stream.
func Decode(r io.Reader) (*Model, error) {
	m := new(Model)
	if err := modelfile.Read(r, modelfile.Density, &m.content); err != nil {
		return nil, err
	}
	if m.Flow == nil || m.Flow.Dim() != len(m.Axes) || m.Flow.Context() > 0 || slices.Contains(m.Axes, nil) {
		return nil, modelfile.Damaged(errors.New("its flow does not match its columns"))
	}
	for _, a := range m.Axes {
		if err := a.validate(); err != nil {
			return nil, modelfile.Damaged(fmt.Errorf("%q: %w", a.Name, err))
		}
	}
	return m, nil
}
