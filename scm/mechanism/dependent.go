package mechanism

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
)

const (
	// exactFit is the unexplained share of a column's variance that rounding in a file can account for.
	exactFit = 1e-8
	// dependenceRows is enough rows to see an exact relation, and bounds the cost.
	dependenceRows = 4096
)

// Dependent finds the first column that is an exact linear function of earlier
// ones. It returns the names of those, then its own; or nil if there is none.
// No data can tell such columns' effects apart.
func Dependent(columns []Column) []string {
	if names := twinCategories(columns); names != nil {
		return names
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return c.Type == Unordered })
	if len(columns) < 2 {
		return nil
	}
	rows := completeRows(columns)
	if len(rows) < len(columns)+3 { // so few rows always lie on a plane
		return nil
	}
	// A relation must hold in every row: a spread of them can only suggest it.
	if len(rows) > dependenceRows {
		spread := make([]int, dependenceRows)
		for i := range spread {
			spread[i] = rows[i*len(rows)/dependenceRows]
		}
		if dependentIn(columns, spread) == nil {
			return nil
		}
	}
	return dependentIn(columns, rows)
}

// dependentIn runs Gram-Schmidt, keeping each basis vector's make-up in terms of the columns.
func dependentIn(columns []Column, rows []int) []string {
	var basis, makeups [][]float64
	for j, column := range columns {
		rest, makeup := make([]float64, len(rows)), make([]float64, len(columns))
		for i, row := range rows {
			rest[i] = column.Data[row]
		}
		if floats.Min(rest) == floats.Max(rest) {
			continue
		}
		floats.AddConst(-stat.Mean(rest, nil), rest)
		floats.Scale(1/floats.Norm(rest, 2), rest)
		makeup[j] = 1
		for k, direction := range basis {
			along := floats.Dot(rest, direction)
			floats.AddScaled(rest, -along, direction)
			floats.AddScaled(makeup, -along, makeups[k])
		}
		left := floats.Norm(rest, 2)
		if left*left < exactFit {
			var names []string
			for k, share := range makeup {
				if share*share > exactFit {
					names = append(names, columns[k].Name)
				}
			}
			return names
		}
		floats.Scale(1/left, rest)
		floats.Scale(1/left, makeup)
		basis, makeups = append(basis, rest), append(makeups, makeup)
	}
	return nil
}

func completeRows(columns []Column) []int {
	return array.Where(len(columns[0].Data), func(i int) bool {
		return !slices.ContainsFunc(columns, func(c Column) bool { return math.IsNaN(c.Data[i]) })
	})
}

// twinCategories finds an unordered column that only relabels another column.
func twinCategories(columns []Column) []string {
	for j, b := range columns {
		for _, a := range columns[:j] {
			if (a.Type == Unordered || b.Type == Unordered) && len(a.Values) == len(b.Values) && relabels(a.Data, b.Data) {
				return []string{a.Name, b.Name}
			}
		}
	}
	return nil
}

func relabels(a, b []float64) bool {
	label, repeats := map[float64]float64{}, 0
	for i := range a {
		if math.IsNaN(a[i] + b[i]) {
			continue
		}
		known, seen := label[a[i]]
		if seen && known != b[i] {
			return false
		}
		label[a[i]] = b[i]
		repeats += array.Count(seen)
	}
	return repeats > len(label)
}
