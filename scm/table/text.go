package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

const saveAsUTF8 = `save the file as UTF-8 ("CSV UTF-8" in Excel)`

// trim drops the spaces and invisible padding around a cell.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return r <= ' ' || r >= utf8.RuneSelf && (unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff')
	})
}

// tidy gives one spelling to texts that look the same on a screen.
func tidy(s string) string {
	s = trim(s)
	if isASCII(s) && !strings.Contains(s, "  ") {
		return s
	}
	return strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(s))), " ")
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// foldCase is strings.ToLower for text that may not be UTF-8, whose bytes must stay distinct.
func foldCase(s string) string {
	if !utf8.ValidString(s) {
		return s
	}
	return strings.ToLower(s)
}

// isMissing knows the marks that people and programs leave for no value.
// "None" and "-" are absent, since they often mean zero.
func isMissing(trimmed string) bool {
	switch trimmed {
	case "", ".", "?", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "#N/A", "<NA>",
		"NaN", "nan", "NAN", "-nan", "NaT", "NULL", "null", "Null", `\N`:
		return true
	}
	return false
}

// excerpt quotes the start of a user's text for a message.
func excerpt(s string) string {
	const longest = 60
	if utf8.RuneCountInString(s) > longest {
		return fmt.Sprintf("%.*q…", longest, s)
	}
	return fmt.Sprintf("%q", s)
}

// encodingHint ends a message about text that is not UTF-8.
func encodingHint(s string) string {
	if utf8.ValidString(s) {
		return ""
	}
	return " (the text is in another encoding: " + saveAsUTF8 + ")"
}
