package main

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const significantDigits = 4

// number words a value for a person: four significant digits, or all of the
// whole part, and an exponent only for the very large or small.
func number(v float64) string {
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

// signed is number for a change, which shows its plus.
func signed(v float64) string {
	if v > 0 && !math.IsInf(v, 1) {
		return "+" + number(v)
	}
	return number(v)
}

// percent words a share, and never rounds "nearly" to "all" or "none".
func percent(share float64) string {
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

// count words an amount of things whose plural ends in s: "1 row", "2,500 rows".
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, thing)
}
