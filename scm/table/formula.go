package table

import "strings"

// guard, before a cell, makes a spreadsheet take it as text.
const guard = '\''

// needsGuard reports whether a spreadsheet would run the cell as a formula. It
// looks past guards that are there already, so that dropGuard undoes exactly
// what was added.
func needsGuard(cell string) bool {
	if cell == "" || !mayOpenFormula[cell[0]] {
		return false
	}
	cell = strings.TrimLeft(cell, "' \t\r\n")
	if cell == "" {
		return false
	}
	isSigned := cell[0] == '+' || cell[0] == '-'
	return cell[0] == '=' || cell[0] == '@' || isSigned && len(trim(cell)) > 1 && !looksLikeNumber(cell)
}

var mayOpenFormula = [256]bool{'=': true, '+': true, '-': true, '@': true, guard: true, ' ': true, '\t': true, '\r': true, '\n': true}

func dropGuard(cell []byte) []byte {
	if len(cell) > 1 && cell[0] == guard {
		return withoutGuard(cell)
	}
	return cell
}

// withoutGuard is the rare path of dropGuard, kept apart so that dropGuard inlines.
func withoutGuard(cell []byte) []byte {
	if needsGuard(string(cell)) {
		return cell[1:]
	}
	return cell
}
