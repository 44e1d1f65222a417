package causal

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// mostLevelsShown is how many levels get a column of probabilities each. A
// variable with more gets one column, for the level shown.
const mostLevelsShown = 12

// A sheet holds the answers for a chunk of rows. It starts out as the facts.
type sheet struct {
	copies      int // of each row: the draws asked for, or one
	sampled     bool
	columns     []*answerColumn
	unsupported []float64
	reached     []float64 // if there is a target
}

type answerColumn struct {
	scm.Node
	index     int
	values    []float64
	chances   [][]float64 // by level
	low, high []float64
}

func (p *policy) newSheet(facts scm.Values) *sheet {
	s := &sheet{copies: max(1, p.Draws), sampled: p.Draws > 0}
	s.unsupported = make([]float64, facts.Rows()*s.copies)
	if p.Target != nil {
		s.reached = slices.Repeat([]float64{math.NaN()}, len(s.unsupported))
	}
	for _, j := range p.affected {
		c := &answerColumn{Node: p.model.Node(j), index: j, values: make([]float64, len(s.unsupported))}
		if c.Latent {
			continue
		}
		for i := range c.values {
			c.values[i] = facts[j][i/s.copies]
		}
		if l, acted := p.lever(j); !s.sampled && (!acted || p.mayFollow(l)) {
			c.addUncertainty(p.Interval)
		}
		s.columns = append(s.columns, c)
	}
	return s
}

// mayFollow reports whether a lever's value also depends on another lever, and so can be uncertain.
func (p *policy) mayFollow(l lever) bool {
	upstream := p.model.Graph().Ancestors(p.model.Node(l.index).Parents...)
	return l.operator != "=" && slices.ContainsFunc(p.levers, func(other lever) bool {
		return slices.Contains(upstream, p.model.Node(other.index).Name)
	})
}

func (c *answerColumn) addUncertainty(interval bool) {
	if interval && c.Type != mechanism.Unordered {
		c.low, c.high = slices.Clone(c.values), slices.Clone(c.values)
	}
	shown := c.Values
	if len(shown) > mostLevelsShown {
		shown = shown[:1]
	}
	for _, level := range shown {
		chance := slices.Clone(c.values)
		for i, x := range chance {
			if !math.IsNaN(x) {
				chance[i] = array.Indicator(x == level || len(shown) == 1)
			}
		}
		c.chances = append(c.chances, chance)
	}
}

func (s *sheet) record(b *batch) {
	for i, row := range b.rows {
		for k := 0; k < s.copies && s.reached != nil; k++ {
			s.reached[row*s.copies+k] = array.Indicator(b.reached[i])
		}
		if s.sampled {
			s.recordDraws(b, i)
			continue
		}
		s.unsupported[row] = array.Indicator(b.mostlyUnsupported(i))
		for _, c := range s.columns {
			c.record(row, b.after[c.index][i*b.draws:][:b.draws])
		}
	}
}

func (s *sheet) recordDraws(b *batch, i int) {
	for k := range s.copies {
		unit, line := i*b.draws+k%b.draws, b.rows[i]*s.copies+k
		s.unsupported[line] = array.Indicator(b.unsupported[unit])
		for _, c := range s.columns {
			c.values[line] = b.after[c.index][unit]
		}
	}
}

func (b *batch) mostlyUnsupported(i int) bool {
	outside := 0.0
	for _, unsupported := range b.unsupported[i*b.draws:][:b.draws] {
		outside += array.Indicator(unsupported)
	}
	return 2*outside >= float64(b.draws)
}

func (c *answerColumn) record(row int, draws []float64) {
	if c.Values == nil {
		c.values[row] = meanOf(draws)
		return
	}
	shares := make([]float64, len(c.Values))
	addShares(shares, c.Values, draws)
	likeliest := floats.MaxIdx(shares)
	c.values[row] = c.Values[likeliest]
	if len(c.chances) == 1 {
		shares = shares[likeliest:]
	}
	for level, chance := range c.chances {
		chance[row] = shares[level]
	}
}

// meanOf is exact when the draws agree.
func meanOf(draws []float64) float64 {
	total := 0.0
	for _, x := range draws[1:] {
		total += x - draws[0]
	}
	return draws[0] + total/float64(len(draws))
}

// addShares adds each level's share of the draws.
func addShares(shares, levels, draws []float64) {
	for _, x := range draws {
		if level, found := slices.BinarySearch(levels, x); found {
			shares[level] += 1 / float64(len(draws))
		}
	}
}

// table lays the answers over the data, whose other cells stay as typed.
func (s *sheet) table(data *table.Table) *table.Table {
	if s.sampled {
		data = data.Take(scm.RepeatEach(data.Rows(), s.copies))
	}
	for _, c := range s.columns {
		data = data.With(c.Overwrite(data, c.values))
	}
	add := func(name string, v mechanism.Variable, values []float64) {
		v.Name = name
		data = data.Append(v.Write(values))
	}
	var number mechanism.Variable
	if s.sampled {
		draw := make([]float64, data.Rows())
		for i := range draw {
			draw[i] = float64(i%s.copies + 1)
		}
		add("draw", number, draw)
	}
	for _, c := range s.columns {
		for level, chance := range c.chances {
			add(c.chanceName(level), number, chance)
		}
		if c.low != nil {
			add(c.Name+"_low", c.Variable, c.low)
			add(c.Name+"_high", c.Variable, c.high)
		}
	}
	if s.reached != nil {
		add("reached", number, s.reached)
	}
	add("unsupported", number, s.unsupported)
	return data
}

func (c *answerColumn) chanceName(level int) string {
	if len(c.chances) == 1 {
		return fmt.Sprintf("P(%s)", c.Name)
	}
	return fmt.Sprintf("P(%s=%s)", c.Name, c.Spell(c.Values[level]))
}
