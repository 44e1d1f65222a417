// Package suggest words the remedy for a name that was not found.
package suggest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const longestList = 12

// Remedy offers the nearest of the known names or, when none is near, lists them.
func Remedy(name string, known []string) string {
	best, least := "", utf8.RuneCountInString(name)/3+2
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < least && distance < max(utf8.RuneCountInString(name), utf8.RuneCountInString(candidate)) {
			best, least = candidate, distance
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose from " + List(known)
}

// List quotes names for a message, and counts those past the first dozen.
func List(names []string) string {
	quoted := make([]string, min(len(names), longestList))
	for i := range quoted {
		quoted[i] = strconv.Quote(names[i])
	}
	if rest := len(names) - len(quoted); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), rest)
	}
	return strings.Join(quoted, ", ")
}
