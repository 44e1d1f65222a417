package mechanism

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// mostIndicators bounds the inputs that one category gives a network. Its other
// levels still act through the location.
const mostIndicators = 24

// A feature is one input of a network: whether a column has a given level, or
// else its value, held within the range that was seen and with its tails drawn in.
type feature struct {
	Column int     `json:"column"`
	Level  *int    `json:"level,omitempty"`
	Low    float64 `json:"low,omitempty"`
	High   float64 `json:"high,omitempty"`
	Centre float64 `json:"centre,omitempty"`
	Unit   float64 `json:"unit,omitempty"`
}

// featuresOf takes the columns' level counts as [levelCounts] gives them.
func featuresOf(columns [][]float64, levels []int) (features []feature) {
	for j, column := range columns {
		if levels[j] > 0 {
			features = append(features, indicators(j, column, levels[j])...)
			continue
		}
		f := feature{Column: j, Low: floats.Min(column), High: floats.Max(column)}
		f.Centre, f.Unit = stat.MeanStdDev(column, nil)
		if f.Low < f.High {
			features = append(features, f)
		}
	}
	return features
}

func indicators(j int, column []float64, levels int) (features []feature) {
	rows := make([]int, levels)
	for _, level := range column {
		rows[int(level)]++
	}
	for level, count := range rows {
		if count > 0 {
			features = append(features, feature{Column: j, Level: &level})
		}
	}
	slices.SortStableFunc(features, func(a, b feature) int { return cmp.Compare(rows[*b.Level], rows[*a.Level]) })
	return features[:min(len(features), mostIndicators)]
}

func (f feature) of(columns [][]float64) []float64 {
	values := make([]float64, len(columns[f.Column]))
	for i, v := range columns[f.Column] {
		if f.Level == nil {
			v = (min(max(v, f.Low), f.High) - f.Centre) / f.Unit
			values[i] = v / math.Sqrt(math.Sqrt(1+v*v/4))
		} else if int(v) == *f.Level {
			values[i] = 1
		}
	}
	return values
}

func (f feature) validate(columns int) error {
	if f.Column < 0 || f.Column >= columns || f.Level == nil && !(f.Unit > 0) {
		return errors.New("a network's input needs a column that exists, and a level or a positive unit")
	}
	return nil
}
