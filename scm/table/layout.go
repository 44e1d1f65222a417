package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// A layout tells titles, the header and the data apart in a file's first records.
type layout struct {
	separator byte
	width     int    // the usual count of cells
	numeric   []bool // by position: whether the column holds numbers
	used      int    // how many columns hold anything

	titles []record // skipped, above the header
	header *record  // nil if there is none
	data   []record
}

func newLayout(sample []record, separator byte) layout {
	comments := sample[:min(countComments(sample), len(sample)-1)]
	sample = sample[len(comments):]
	l := layout{separator: separator, width: usualWidth(sample)}
	l.surveyColumns(sample)

	at, found := l.findHeader(sample)
	if !found && at > 0 && (len(sample[at-1].cells) > 1 || sample[at-1].line+1 == sample[at].line) {
		// A header of the wrong width must be reported, not skipped as a title.
		at, found = at-1, true
	}
	l.titles, l.data = sample[:at], sample[at:]
	switch {
	case found:
		l.header, l.data = &sample[at], sample[at+1:]
		l.allowRowLabels()
	case len(comments) > 0 && at == 0:
		l.header = l.commentedHeader(comments[len(comments)-1])
	}
	return l
}

// surveyColumns looks at the later records, which are clear of titles and header.
func (l *layout) surveyColumns(sample []record) {
	regular := slices.DeleteFunc(slices.Clone(sample), func(r record) bool { return !l.fits(r) })
	later := regular[len(regular)/2:]
	l.numeric = make([]bool, l.width)
	for i := range l.numeric {
		numbers, words := 0, 0
		for _, r := range later[:min(len(later), 50)] {
			if text := r.text(i); looksLikeNumber(text) {
				numbers++
			} else if !isMissing(text) {
				words++
			}
		}
		l.numeric[i] = numbers > 0 && numbers >= words
		if numbers+words > 0 {
			l.used++
		}
	}
}

// fits reports whether a record has the usual width, but for empty cells at its end.
func (l *layout) fits(r record) bool {
	return r.extent() <= l.width && len(r.cells) >= l.width-1 && (len(r.cells) >= l.width || l.separator != whitespace && l.width > 2)
}

// findHeader returns the header's index or, without one, that of the first row of data.
// Of the records above the data, the header is the one with the most words.
func (l *layout) findHeader(sample []record) (at int, found bool) {
	hasNumbers := slices.Contains(l.numeric, true)
	firstData, mostWords := len(sample), 0
	for i, r := range sample {
		if !l.fits(r) {
			continue
		}
		all, measured := r.tally(nil), r.tally(l.numeric)
		isFull := 2*(all.numbers+all.words) > l.used
		switch {
		case !hasNumbers && isFull, !found && firstData > i && l.isNumberedHeader(r, sample[i+1:]):
			return i, true
		case measured.words > 0 && measured.fractions == 0,
			measured.numbers == 0 && all.words > 0 && firstData > i && !found:
			afterGap := i > 0 && r.line > sample[i-1].line+1
			isBetter := all.words > mostWords || all.words == mostWords && afterGap
			if !found || isBetter && (measured.numbers == 0 || mostWords <= 1) {
				at, found, mostWords = i, true, all.words
			}
		case isFull && found:
			return at, true
		case isFull:
			return min(i, firstData), false
		default:
			firstData = min(i, firstData)
		}
	}
	if !found && firstData < len(sample) {
		return firstData, false
	}
	return at, true
}

// isNumberedHeader knows two headers that look like data: years after a name,
// and the 0, 1, 2, … that pandas gives to nameless columns.
func (l *layout) isNumberedHeader(r record, below []record) bool {
	var numbers []int
	for i := range r.cells {
		if n, err := strconv.Atoi(r.text(i)); err == nil {
			numbers = append(numbers, n)
		} else if len(numbers) > 0 {
			return false
		}
	}
	if len(numbers) < 2 || len(below) == 0 || !slices.IsSorted(numbers) || len(slices.Compact(slices.Clone(numbers))) < len(numbers) {
		return false
	}
	first, last := numbers[0], numbers[len(numbers)-1]
	if first == 0 && last == len(numbers)-1 {
		return below[0].tally(nil).fractions >= len(numbers) || len(r.cells) == len(numbers)+1 && r.text(0) == ""
	}
	recurs := slices.ContainsFunc(below, func(other record) bool { return other.text(0) == r.text(0) })
	next, _ := strconv.Atoi(below[0].text(len(r.cells) - 1))
	return isYear(first) && isYear(last) && !isYear(next) && !recurs && len(numbers) < len(r.cells)
}

func isYear(n int) bool { return n >= 1800 && n <= 2200 }

// allowRowLabels widens a header that, as in R's write.table, has no cell above the row labels.
func (l *layout) allowRowLabels() {
	if l.separator != whitespace && l.separator != '\t' || len(l.header.cells) != l.width-1 {
		return
	}
	seen := map[string]bool{}
	for _, r := range l.data {
		label := r.text(0)
		if seen[label] || r.extent() < l.width && r.text(l.width-1) == "" && len(seen) == 0 || looksLikeNumber(label) && !isWhole(label) {
			return
		}
		seen[label] = true
	}
	l.header.cells = slices.Insert(l.header.cells, 0, nil)
}

// commentedHeader returns the header that NumPy writes as "# x y", if r is one.
func (l *layout) commentedHeader(r record) *record {
	if !strings.HasPrefix(r.text(0), "#") {
		return nil
	}
	r = r.clone()
	if l.separator == whitespace && r.text(0) == "#" {
		r.cells = r.cells[1:]
	} else if name := bytes.TrimLeft(r.cells[0], "# "); len(name) > 0 && !bytes.HasPrefix(name, []byte("of ")) {
		r.cells[0] = name
	}
	if len(r.cells) != l.width || r.tally(nil).words != l.width || strings.Contains(r.text(0), ":") {
		return nil
	}
	return &r
}
