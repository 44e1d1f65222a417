package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/causalflow/causalflow/internal/suggest"
)

// mostSpellings is the count above which a column holds ids or free text,
// where letter case may matter.
const mostSpellings = 1000

// Categories returns the column's levels, and each row's index among them or NaN.
//
// Levels are sorted, by value if all are numbers, so the order of the rows does
// not matter. Spellings that differ only in spaces, letter case or a final "."
// or ".0" are one level, under the commonest of them; Table.Warnings says so.
func (c *Column) Categories() (codes []float64, levels []string) {
	codes, spellings := c.spellings(c.rows)
	levelOf := c.chooseLevels(spellings)
	levels = slices.Compact(slices.Sorted(slices.Values(levelOf)))
	levels = slices.DeleteFunc(levels, func(level string) bool { return level == "" })
	c.sortLevels(levels)

	index := map[string]float64{"": math.NaN()}
	for i, level := range levels {
		index[level] = float64(i)
	}
	recoded := make([]float64, len(levelOf))
	for i, level := range levelOf {
		recoded[i] = index[level]
	}
	for row, i := range codes {
		codes[row] = recoded[int(i)]
	}
	return codes, levels
}

// Codes returns each row's index among known levels, or NaN for a missing cell.
// It forgives the differences that Categories does, and refuses any other level.
func (c *Column) Codes(levels []string) ([]float64, error) {
	codes, spellings := c.spellings(c.rows)
	known := newLookup(levels, looseLevel)
	recoded := make([]float64, len(spellings))
	for i, s := range spellings {
		code, ok := known.find(s.text)
		if v, found := c.notation.read(s.text); !ok && found < missing && math.Abs(v) < 1e15 {
			code, ok = known.find(string(appendNumber(nil, v)))
		}
		switch {
		case ok:
			recoded[i] = float64(code)
		case isMissing(trim(s.text)):
			recoded[i] = math.NaN()
		default:
			return nil, fmt.Errorf("%s: %s is not a known level; choose from %s%s",
				c.Locate(s.firstRow), excerpt(s.text), suggest.List(levels), encodingHint(s.text))
		}
	}
	for row, i := range codes {
		codes[row] = recoded[int(i)]
	}
	return codes, nil
}

// A spelling is one of the distinct texts in a column.
type spelling struct {
	text            string
	firstRow, count int
}

// spellings lists the distinct texts and each row's index among them, or
// nothing if there are more than limit.
func (c *Column) spellings(limit int) (indices []float64, distinct []spelling) {
	indices = make([]float64, c.rows)
	seen := map[string]int{}
	for row := range indices {
		text := c.Text(row)
		if c.levels != nil && !math.IsNaN(c.values[row]) { // not as typed, but as the level is spelled
			text = c.levels[int(c.values[row])]
		}
		i, ok := seen[text]
		if !ok {
			i = len(distinct)
			if i == limit {
				return nil, nil
			}
			seen[text], distinct = i, append(distinct, spelling{text: text, firstRow: row})
		}
		distinct[i].count++
		indices[row] = float64(i)
	}
	return indices, distinct
}

// chooseLevels names the level of each spelling, with "" for missing.
func (c *Column) chooseLevels(spellings []spelling) []string {
	levelOf := make([]string, len(spellings))
	counts := map[string]int{}
	for i, s := range spellings {
		if c.levels != nil {
			levelOf[i] = s.text
		} else if text := tidy(s.text); !isMissing(text) {
			levelOf[i] = strings.Clone(text) // a level must not pin its page in memory
			counts[levelOf[i]] += s.count
		}
	}
	if len(counts) > mostSpellings {
		return levelOf
	}
	commonest := map[string]string{}
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		if key := looseLevel(text); counts[text] > counts[commonest[key]] {
			commonest[key] = text
		}
	}
	if len(commonest) < 2 { // case is all that tells the genotypes AA, Aa and aa apart
		return levelOf
	}
	for i, text := range levelOf {
		if text != "" {
			levelOf[i] = commonest[looseLevel(text)]
		}
	}
	return levelOf
}

func looseLevel(tidied string) string {
	if stem, ok := strings.CutSuffix(strings.TrimRight(tidied, "0"), "."); ok && stem != "" {
		tidied = stem
	}
	return foldCase(tidied)
}

// sortLevels orders levels by value if all are numbers, and otherwise as a
// dictionary would, so that a level's place does not depend on its case.
func (c *Column) sortLevels(levels []string) {
	type key struct {
		value        float64
		folded, text string
	}
	keys, allNumbers := make([]key, len(levels)), true
	for i, level := range levels {
		keys[i] = key{folded: foldCase(level), text: level}
		if allNumbers {
			keys[i].value, _ = c.notation.read(level)
			allNumbers = !math.IsNaN(keys[i].value)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if allNumbers && a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		return cmp.Or(strings.Compare(a.folded, b.folded), strings.Compare(a.text, b.text))
	})
	for i, k := range keys {
		levels[i] = k.text
	}
}

// levelWarnings tells of text that Categories merges or cannot spell.
func (c *Column) levelWarnings() (warnings []string) {
	if c.values != nil || survey(c).words == 0 {
		return nil
	}
	_, spellings := c.spellings(mostSpellings)
	var merged, foreign []string
	for i, level := range c.chooseLevels(spellings) {
		switch text := tidy(spellings[i].text); {
		case !utf8.ValidString(text):
			foreign = append(foreign, text)
		case level != "" && level != text:
			merged = append(merged, text)
		}
	}
	if len(merged) > 0 {
		slices.Sort(merged)
		warnings = append(warnings, fmt.Sprintf("column %q spells a level in several ways, which count as one: %s",
			c.name, suggest.List(slices.Compact(merged))))
	}
	if len(foreign) > 0 {
		warnings = append(warnings, fmt.Sprintf("column %q has text in another encoding, which is kept byte for byte; to read it as letters, %s",
			c.name, saveAsUTF8))
	}
	return warnings
}
