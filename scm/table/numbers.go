package table

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
)

// parsed is a typed column read as numbers.
type parsed struct {
	values []float64 // NaN wherever a cell is not a number
	taken  atomic.Bool
	census
}

// A census sums up how cells read.
type census struct {
	numbers, words int
	dressed        bool // some number is not in plain notation
	faulty         bool
	firstFault     int
}

func (c *Column) parse() *parsed {
	p := &parsed{values: make([]float64, c.rows)}
	pages := make([]census, len(c.typed))
	inParallel(len(pages), func(i int) {
		pages[i] = c.parsePage(p.values, i*pageRows, min(c.rows, (i+1)*pageRows))
	})
	for _, page := range pages {
		p.numbers += page.numbers
		p.words += page.words
		p.dressed = p.dressed || page.dressed
		if page.faulty && !p.faulty {
			p.faulty, p.firstFault = true, page.firstFault
		}
	}
	return p
}

func (c *Column) parsePage(values []float64, from, to int) (sum census) {
	for row := from; row < to; row++ {
		var found reading
		values[row], found = c.notation.read(c.typed.at(row))
		switch found {
		case missing:
			continue
		case word:
			sum.words++
		default:
			sum.numbers++
		}
		sum.dressed = sum.dressed || found == dressedNumber
		if found.isFault() && !sum.faulty {
			sum.faulty, sum.firstFault = true, row
		}
	}
	return sum
}

// IsNumeric reports whether the column is meant to hold numbers: at least half
// of its filled cells are numbers, or it has many different numbers and only a
// few different words. A stray word does not make a category: Numbers reports it.
func (c *Column) IsNumeric() bool {
	if c.values != nil {
		return c.levels == nil
	}
	p := c.parsed()
	return p.numbers >= p.words || p.numbers > 0 && c.wordsAreStandIns()
}

// wordsAreStandIns recognises measurements of which most read "unknown" or "<5".
func (c *Column) wordsAreStandIns() bool {
	const mostWords, mostLevels = 3, 12
	words, numbers := map[string]bool{}, map[float64]bool{}
	for row := 0; row < c.rows && len(words) <= mostWords; row++ {
		cell := c.typed.at(row)
		if words[cell] {
			continue
		}
		if v, found := c.notation.read(cell); found == word {
			words[cell] = true
		} else if !math.IsNaN(v) && len(numbers) <= mostLevels {
			numbers[v] = true
		}
	}
	return len(words) <= mostWords && len(numbers) > mostLevels
}

// Numbers returns a new slice of the column's values, with NaN for a missing
// one. It refuses text, infinities and numbers that can be read in two ways.
func (c *Column) Numbers() ([]float64, error) {
	switch {
	case c.levels != nil:
		return c.levelsAsText().Numbers()
	case c.values != nil:
		if row := slices.IndexFunc(c.values, func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
			return nil, c.fault(row, infinite)
		}
		return slices.Clone(c.values), nil
	case c.parsed().faulty:
		row := c.parsed().firstFault
		_, found := c.notation.read(c.typed.at(row))
		return nil, c.fault(row, found)
	}
	return c.typedValues(), nil
}

// typedValues returns the parsed values for the caller to keep. A long column
// gives its own away, and parses again if asked again, rather than hold them twice.
func (c *Column) typedValues() []float64 {
	p := c.parsed()
	if c.rows <= chunkRows {
		return slices.Clone(p.values)
	}
	if p.taken.Swap(true) {
		return c.parse().values
	}
	values := p.values
	p.values = nil
	return values
}

func (c *Column) levelsAsText() *Column {
	var w cellWriter
	for row := range c.rows {
		w.add(c.Text(row))
	}
	return Column{name: c.name, origin: c.origin}.withCells(w.finish(), c.rows)
}

func (c *Column) fault(row int, found reading) error {
	var problem string
	switch {
	case found == infinite:
		problem = "is not a finite number; correct it or leave the cell empty"
	case found == ambiguous:
		problem = "may have a decimal mark or a thousands mark; save the numbers with a decimal point and no thousands marks"
	case found == otherMark:
		problem = "has another decimal mark than the numbers around it; write them all one way"
	case found == otherUnit:
		problem = "has another unit than the rest of the column; write them all in one unit"
	case !c.IsNumeric():
		problem = "is text, but numbers are needed here; use a column of numbers"
	case row == 0:
		problem = "is text in a number column; correct it, leave the cell empty or, if this is a row of units, delete the row"
	default:
		problem = "is text in a number column; correct it or leave the cell empty"
	}
	return fmt.Errorf("%s: %s %s%s", c.Locate(row), excerpt(c.Text(row)), problem, encodingHint(c.Text(row)))
}
