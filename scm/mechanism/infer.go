package mechanism

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/table"
)

// The reasons why a column is no variable.
var (
	ErrConstant = errors.New("has fewer than two different values")
	// ErrEmpty is for a column whose filled cells agree, but whose many gaps may hide other values.
	ErrEmpty    = errors.New("is empty, or has only one value and gaps")
	ErrFreeText = errors.New("looks like an id or free text")
)

// WithRemedy adds, to the reason why a column is no variable, what to do if a model needs it.
func WithRemedy(err error, name string) error {
	switch {
	case errors.Is(err, ErrFreeText):
		return fmt.Errorf("%w; leave it out, turn dates into numbers, or pass --type '%s=unordered'", err, name)
	case errors.Is(err, ErrEmpty):
		return fmt.Errorf("%w; fill the gaps if they stand for a value, mark it [latent] in the graph if it was not measured, or leave it out", err)
	}
	return err
}

const (
	mostRatings     = 11 // a scale from 0 to 10
	mostCounts      = 40 // whole numbers with more values count as continuous
	rowsPerRating   = 4  // with fewer rows, few distinct values prove nothing
	fewestFreeTexts = 20
	fewestCapped    = 10
)

// Infer reads a column and chooses its type. Missing cells become NaN.
func Infer(column *table.Column) (Column, error) {
	if !column.IsNumeric() {
		return inferText(column)
	}
	data, err := column.Numbers()
	if err != nil {
		return Column{}, err
	}
	seen := survey(data)
	if err := seen.checkRange(column.Name(), len(data)); err != nil {
		return Column{}, err
	}
	v := Variable{Name: column.Name(), Type: seen.kind()}
	switch v.Type {
	case Binary, Ordinal:
		v.Values = seen.distinct
	case Bounded:
		v.High = seen.ceiling()
	default:
	}
	return Column{v, data}, nil
}

func inferText(column *table.Column) (Column, error) {
	codes, levels := column.Categories()
	seen := survey(codes)
	if err := seen.checkRange(column.Name(), len(codes)); err != nil {
		return Column{}, err
	}
	if len(levels) > MaxLevels || len(levels) >= fewestFreeTexts && 3*len(levels) > 2*seen.rows {
		return Column{}, fmt.Errorf("column %q %w (%d different values in %d rows)", column.Name(), ErrFreeText, len(levels), seen.rows)
	}
	return Column{Category(column.Name(), levels...), codes}, nil
}

// A census holds what decides the type of a column of numbers.
type census struct {
	rows      int
	low, high float64
	whole     bool
	distinct  []float64 // ascending; nil if there are more than mostCounts
	atHigh    int       // rows that hold the largest value
	second    float64   // the next largest value
	atSecond  int
	small     int // rows from 1 to 5
	near100   int // rows above 99
}

func survey(data []float64) census {
	c := census{low: math.Inf(1), high: math.Inf(-1), second: math.Inf(-1), whole: true}
	for _, x := range data {
		if math.IsNaN(x) {
			continue
		}
		if x > c.high {
			c.second, c.atSecond, c.high, c.atHigh = c.high, c.atHigh, x, 0
		} else if x > c.second && x < c.high {
			c.second, c.atSecond = x, 0
		}
		c.rows++
		c.low = min(c.low, x)
		c.whole = c.whole && x == math.Floor(x)
		c.atHigh += array.Count(x == c.high)
		c.atSecond += array.Count(x == c.second)
		c.small += array.Count(1 <= x && x <= 5)
		c.near100 += array.Count(x > 99)
		if len(c.distinct) <= mostCounts {
			if at, found := slices.BinarySearch(c.distinct, x); !found {
				c.distinct = slices.Insert(c.distinct, at, x)
			}
		}
	}
	if len(c.distinct) > mostCounts {
		c.distinct = nil
	}
	return c
}

// checkRange refuses a column that does not vary, or whose squares a float64 cannot hold.
func (c census) checkRange(name string, cells int) error {
	const narrowest, widest = 1e-100, 1e100
	switch span := c.high - c.low; {
	case span <= 0 && 10*c.rows < 9*cells:
		return fmt.Errorf("column %q %w (%d of %d cells are filled)", name, ErrEmpty, c.rows, cells)
	case span <= 0:
		return fmt.Errorf("column %q %w", name, ErrConstant)
	case span < narrowest || span > widest:
		return fmt.Errorf("column %q runs from %g to %g, which is too wide or too narrow to compute with; change its units, or empty a cell that stands for a missing value", name, c.low, c.high)
	}
	return nil
}

func (c census) kind() Type {
	levels := len(c.distinct)
	repeats := levels > 0 && c.rows >= rowsPerRating*levels
	// A count trails off at the top, where a rating has a well-filled last level.
	trailsOff := c.whole && c.low == 0 && 50*c.atHigh < c.rows
	switch {
	case levels == 2:
		return Binary
	case repeats && levels <= mostRatings && !trailsOff:
		return Ordinal
	case c.low < 0:
		return Continuous
	case c.high <= 1, c.high <= 100 && c.near100 >= 3:
		return Bounded
	case c.whole && (repeats && c.high-c.low < 3*mostCounts || c.low <= 1 && 20*c.small > c.rows && c.small > 5):
		return Count
	case c.capped():
		return Bounded
	case c.low == 0:
		return ZeroInflated
	}
	return Positive
}

// capped reports whether rows pile up at the largest value, as top-coded incomes do.
func (c census) capped() bool {
	return c.atHigh >= max(fewestCapped, c.rows/50) && c.atHigh > 5*c.atSecond
}

// ceiling returns the upper limit of a bounded column.
func (c census) ceiling() float64 {
	switch {
	case c.capped():
		return c.high
	case c.high <= 1:
		return 1
	}
	return 100
}
