package causal

import "strings"

// cutAtOperator splits "name operator value". A name may itself hold an
// operator, so the longest known name wins; failing that, the first operator.
// Where one operator starts another, the longer must be listed first.
func cutAtOperator(text string, operators []string, known func(name string) bool) (name, operator, value string, ok bool) {
	for at := 1; at < len(text); at++ {
		for _, candidate := range operators {
			if !strings.HasPrefix(text[at:], candidate) {
				continue
			}
			if left := unquote(text[:at]); !ok || known(left) {
				name, operator, value, ok = left, candidate, unquote(text[at+len(candidate):]), true
			}
			break
		}
	}
	return name, operator, value, ok
}

// unquote drops surrounding spaces, and the double quotes that a graph would need.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return text[1 : len(text)-1]
	}
	return text
}
