package table

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// A storage is the type that a column had in a Parquet file, so that it can
// have it again in the output.
type storage int

const (
	untyped storage = iota
	asString
	asDouble
	asInteger
	asBoolean
	asDate
	asLocalTime
	asUTCTime
)

const localTimeLayout = "2006-01-02 15:04:05.999999999"

// exactNumber returns a cell's value, or NaN if it is missing, provided that
// a number loses nothing that was typed: a unit, an id's leading zero or plus
// sign, or digits past the 15 that a spreadsheet keeps.
func (c *Column) exactNumber(row int) (float64, bool) {
	if c.values != nil {
		return c.values[row], c.levels == nil
	}
	text := trim(c.typed.at(row))
	v, found := c.notation.read(text)
	digits := strings.TrimPrefix(text, "-")
	isID := strings.HasPrefix(text, "+") || len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) || len(digits) > 15 && isWhole(digits)
	return v, c.stored != asString && (found == missing || !math.IsNaN(v) && !isID && c.notation.unit == "")
}

// unicodeText is Text for the formats that hold only Unicode.
func (c *Column) unicodeText(row int) (string, error) {
	text := c.Text(row)
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s: %s is in another encoding, which only CSV output can keep; %s", c.Locate(row), excerpt(text), saveAsUTF8)
	}
	return text, nil
}

func checkUnicodeNames(t *Table) error {
	for _, c := range t.columns {
		if !utf8.ValidString(c.name) {
			return fmt.Errorf("%s: the name %q is in another encoding, which only CSV output can keep; %s", t.source, c.name, saveAsUTF8)
		}
	}
	return nil
}
