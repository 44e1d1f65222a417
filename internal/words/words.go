// Package words writes numbers for people.
package words

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const significantDigits = 4

// Number words a value for a person: four significant digits, or all of the
// whole part, and an exponent only for the very large or small.
func Number(v float64) string {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return "n/a"
	case size == 0:
		return "0"
	case size >= 1000 && size < 1e12:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', significantDigits, 64)
}

// Signed is Number for a change, which shows its plus.
func Signed(v float64) string {
	if v > 0 && !math.IsInf(v, 1) {
		return "+" + Number(v)
	}
	return Number(v)
}

// Percent words a share, and never rounds "nearly" to "all" or "none".
func Percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return "n/a"
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%"
}

// Count words an amount of things whose plural ends in s: "1 row", "2,500 rows".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, thing)
}

// PValue words a p-value.
func PValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return strconv.FormatFloat(p, 'f', 3, 64)
}

// And words a list: "a", "a and b", "a, b and c".
func And[T any](items []T, word func(T) string) string {
	worded := make([]string, len(items))
	for i, item := range items {
		worded[i] = word(item)
	}
	if last := len(worded) - 1; last > 0 {
		return strings.Join(worded[:last], ", ") + " and " + worded[last]
	}
	return strings.Join(worded, "")
}
