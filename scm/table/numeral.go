package table

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parsePlain reads a sign, digits with the given decimal mark, and an exponent.
// Up to 15 digits make an exact integer, so one division rounds correctly.
func parsePlain(s string, mark byte) (float64, bool) {
	start := 0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		start = 1
	}
	var whole int64
	i := start
	for ; i < len(s) && isDigit(s[i]); i++ {
		whole = whole*10 + int64(s[i]-'0')
	}
	digits, decimals := i-start, 0
	if i < len(s) && s[i] == mark {
		for i++; i < len(s) && isDigit(s[i]); i++ {
			whole = whole*10 + int64(s[i]-'0')
			decimals++
		}
	}
	digits += decimals
	switch {
	case digits == 0 || i < len(s) && s[i] != 'e' && s[i] != 'E':
		return 0, false
	case digits >= len(powersOfTen) || i < len(s):
		return parseLong(s, mark)
	case s[0] == '-':
		return -float64(whole) / powersOfTen[decimals], true
	}
	return float64(whole) / powersOfTen[decimals], true
}

func parseLong(s string, mark byte) (float64, bool) {
	if mark != '.' {
		s = strings.Replace(s, string(mark), ".", 1)
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

func isDigit(b byte) bool { return b-'0' < 10 }

// A numeral is a number as people write it, such as -$1,234.50, (12) or 3,5 %.
type numeral struct {
	digits   string // from the first digit to the last, with any marks between
	negative bool
	unit     string // a currency sign, a percent sign, or a word after a space
}

// splitNumeral separates the digits of a tidy cell from what surrounds them.
func splitNumeral(s string) (n numeral, ok bool) {
	const digits = "0123456789"
	first, last := strings.IndexAny(s, digits), strings.LastIndexAny(s, digits)
	if first < 0 {
		return n, false
	}
	if first > 0 && (s[first-1] == '.' || s[first-1] == ',') {
		first--
	}
	before, after := s[:first], strings.TrimPrefix(s[last+1:], ".")
	n.digits = s[first : last+1]
	switch {
	case strings.Contains(before, "(") && strings.HasSuffix(after, ")"):
		before, after = strings.Replace(before, "(", "-", 1), after[:len(after)-1]
	case strings.HasSuffix(after, "-") && len(n.digits) > 2: // "2-" is more likely a grade
		before, after = before+"-", after[:len(after)-1]
	}
	if i := strings.IndexAny(before, "+-−–"); i >= 0 {
		sign := string([]rune(before[i:])[0])
		n.negative, before = sign != "+", strings.Replace(before, sign, "", 1)
	}
	n.unit = strings.TrimSpace(before + after)
	isWord := strings.TrimSpace(before) == "" && strings.HasPrefix(after, " ") && !strings.ContainsAny(n.unit, " +-=|!()")
	return n, n.unit == "" || isSymbol(n.unit) || isWord
}

// isSymbol reports whether a unit is a percent or currency sign.
func isSymbol(unit string) bool {
	symbol := []rune(unit)
	return unit == "%" || unit == "R$" || unit == "US$" || len(symbol) == 1 && unicode.Is(unicode.Sc, symbol[0])
}

// value reads the numeral with the given decimal mark. The other mark, a space
// or an apostrophe may group thousands.
func (n numeral) value(mark byte) (float64, bool) {
	v, ok := parsePlain(n.digits, mark)
	if !ok {
		whole, _, _ := strings.Cut(n.digits, string(mark))
		if joined, grouped := joinGroups(whole); grouped {
			v, ok = parsePlain(joined+n.digits[len(whole):], mark)
		}
	}
	if n.negative {
		v = -v
	}
	return v, ok
}

// joinGroups drops the marks from 1,234,567 and from India's 12,34,567.
func joinGroups(whole string) (string, bool) {
	whole = strings.ReplaceAll(whole, "’", "'")
	i := strings.IndexAny(whole, ".,' ")
	if i < 1 || i > 3 || whole[0] == '0' {
		return "", false
	}
	groups := strings.Split(whole, whole[i:i+1])
	for j, group := range groups[1:] {
		isLakh := len(group) == 2 && whole[i] == ',' && j+2 < len(groups)
		if len(group) != 3 && !isLakh {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

// looksLikeNumber reports whether a cell is a number in some notation.
func looksLikeNumber(cell string) bool {
	if _, ok := parsePlain(cell, '.'); ok {
		return true
	}
	n, ok := splitNumeral(tidy(cell))
	if !ok || n.unit != "" && !isSymbol(n.unit) {
		return false
	}
	_, withPoint := n.value('.')
	_, withComma := n.value(',')
	return withPoint || withComma
}
