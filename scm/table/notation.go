package table

import (
	"math"
	"strings"
)

// A notation is the way that a column writes its numbers. It is settled on the
// first page, so that a file reads the same whole or in chunks.
type notation struct {
	decimal decimalMark
	unit    string
}

type decimalMark int

const (
	likelyPoint decimalMark = iota // no evidence: 1.234 is a fraction, 1,234 is ambiguous
	eitherMark                     // no evidence, and grounds for doubt: both are ambiguous
	point
	comma
)

// A reading is what a cell turns out to be.
type reading int

const (
	plainNumber reading = iota
	dressedNumber
	missing
	word
	infinite
	ambiguous
	otherMark
	otherUnit
)

func (r reading) isFault() bool { return r >= word }

// read returns a cell's value, or NaN and the reason.
func (n notation) read(cell string) (float64, reading) {
	if n.unit != "%" && (n.decimal != eitherMark || isWhole(cell)) {
		mark, found := byte('.'), plainNumber
		if n.decimal == comma {
			mark, found = ',', dressedNumber
		}
		if v, ok := parsePlain(cell, mark); ok && math.Abs(v) <= math.MaxFloat64 {
			return v, found
		}
	}
	v, found := n.readDressed(tidy(cell))
	if math.IsInf(v, 0) {
		found = infinite
	}
	if found != dressedNumber {
		v = math.NaN()
	}
	return v, found
}

func (n notation) readDressed(cell string) (float64, reading) {
	if isMissing(cell) {
		return 0, missing
	}
	written, ok := splitNumeral(cell)
	if !ok {
		if bare := strings.TrimLeft(cell, "+-"); strings.EqualFold(bare, "inf") || strings.EqualFold(bare, "infinity") || bare == "∞" {
			return 0, infinite
		}
		return 0, word
	}
	v, found := n.decimal.read(written)
	switch {
	case found == word || written.unit == n.unit:
		return v, found
	case written.unit == "" && (n.unit != "%" || v == 0): // beside 25%, a bare 0.3 may be 30% or 0.3%
		return v, found
	case written.unit == "" || isSymbol(written.unit) || n.unit != "":
		return 0, otherUnit
	}
	return 0, word
}

func (d decimalMark) read(written numeral) (float64, reading) {
	withPoint, pointFits := written.value('.')
	withComma, commaFits := written.value(',')
	switch {
	case !pointFits && !commaFits:
		return 0, word
	case d == point && !pointFits, d == comma && !commaFits:
		return 0, otherMark
	case d == comma || !pointFits:
		return withComma, dressedNumber
	case d == point || !commaFits || withPoint == withComma,
		d == likelyPoint && strings.Contains(written.digits, "."):
		return withPoint, dressedNumber
	}
	return 0, ambiguous
}

// Evidence counts the cells that can be read with only one decimal mark, and
// those that carry each unit.
type evidence struct {
	points, commas  int
	numerals, words int
	units           map[string]int
}

// ampleEvidence is the count of cells that ends a survey early.
const ampleEvidence = 200

func survey(c *Column) evidence {
	e := evidence{units: map[string]int{}}
	for row := 0; row < min(c.rows, pageRows) && max(e.points, e.commas, e.words) < ampleEvidence; row++ {
		e.add(c.typed.at(row))
	}
	return e
}

func (e *evidence) add(cell string) {
	if isWhole(cell) {
		e.numerals++
		return
	}
	cell = tidy(cell)
	if isMissing(cell) {
		return
	}
	written, ok := splitNumeral(cell)
	_, pointFits := written.value('.')
	_, commaFits := written.value(',')
	switch {
	case !ok || !pointFits && !commaFits:
		e.words++
		return
	case !commaFits:
		e.points++
	case !pointFits:
		e.commas++
	}
	e.numerals++
	e.units[written.unit]++
}

func isWhole(cell string) bool {
	for i := range len(cell) {
		if !isDigit(cell[i]) {
			return false
		}
	}
	return cell != ""
}

// decimal is the mark that the evidence shows. One cell could be a slip of the
// finger, and must not turn every 1.234 around it into a thousand.
func (e evidence) decimal(otherwise decimalMark) decimalMark {
	switch {
	case e.points > max(1, e.commas):
		return point
	case e.commas > max(1, e.points):
		return comma
	}
	return otherwise
}

func (e evidence) notation(otherwise decimalMark) notation {
	n := notation{decimal: e.decimal(otherwise)}
	most := 0
	for unit, count := range e.units {
		// A word must be on nearly every cell: "1 year" and "10 years" are levels.
		isUnit := isSymbol(unit) && (unit != "%" || 2*count >= e.numerals) || unit != "" && 10*count >= 9*(e.numerals+e.words)
		if isUnit && (count > most || count == most && unit < n.unit) {
			n.unit, most = unit, count
		}
	}
	return n
}

// settleNotations gives each column of a file its notation. A column with no
// evidence of its own follows the others, if they agree.
func settleNotations(columns []*Column, separator byte) {
	surveys := make([]evidence, len(columns))
	inParallel(len(columns), func(i int) { surveys[i] = survey(columns[i]) })
	var all evidence
	for _, e := range surveys {
		if e.numerals > e.words {
			all.points, all.commas = all.points+e.points, all.commas+e.commas
		}
	}
	shared := likelyPoint
	switch {
	case all.points > 0 && all.commas == 0:
		shared = point
	case all.commas > 1 && all.points == 0:
		shared = comma
		if separator == ',' || separator == noSeparator { // such files usually have points
			shared = eitherMark
		}
	case separator == ';' && all.points <= all.commas:
		shared = eitherMark
	}
	for i, c := range columns {
		c.notation = surveys[i].notation(shared)
	}
}
