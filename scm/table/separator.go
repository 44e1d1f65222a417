package table

import (
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// separators are in order of preference: a comma is the likeliest to be part of a cell.
const separators = "\t;|,"

// trialRecords is how many records each separator is tried on.
const trialRecords = 100

func newTextDecoder(raw io.Reader, name string) (decoder, error) {
	in := transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	head, err := io.ReadAll(io.LimitReader(in, maxLineBytes))
	if err != nil {
		return nil, cannotRead(name, err)
	}
	if isBinary(head) {
		return nil, fmt.Errorf("%s is not text, or is UTF-16 without a byte-order mark; %s", name, saveAsUTF8)
	}
	separator := chooseSeparator(head)
	records := newSplitter(io.MultiReader(bytes.NewReader(head), in), name, separator)
	return newGrid(records.next, origin{source: name, unit: "line"}, separator)
}

func isBinary(head []byte) bool {
	head = head[:min(len(head), 1<<12)]
	controls := 0
	for _, b := range head {
		if b < '\t' {
			controls++
		}
	}
	return controls > 4+len(head)/50
}

// chooseSeparator picks the separator that cuts the most lines into equally many cells.
func chooseSeparator(head []byte) byte {
	if hint, ok := bytes.CutPrefix(head, []byte("sep=")); ok && len(hint) > 1 && hint[0] > ' ' && (hint[1] == '\r' || hint[1] == '\n') {
		return hint[0]
	}
	best := trial{separator: ','}
	for _, separator := range []byte(separators) {
		if t := try(head, separator); t.regular > best.regular {
			best = t
		}
	}
	// Spaces turn up inside cells too, so they must also make better sense of them.
	spaces := try(head, whitespace)
	switch {
	case best.regular == 0 && (spaces.numeric > 0 || spaces.regular == spaces.records),
		spaces.regular >= best.regular && spaces.numeric > best.numeric,
		spaces.regular > best.regular && spaces.numeric == best.numeric && spaces.numeric > 0:
		return whitespace
	}
	return best.separator
}

// A trial is the outcome of splitting the first lines at one separator.
type trial struct {
	separator byte
	records   int
	regular   int     // records of the usual width, if that is above 1
	numeric   float64 // the share of their filled cells that are numbers
}

func try(head []byte, separator byte) trial {
	// An error only ends the trial. The real reading will report it.
	sample, _ := readSample(newSplitter(bytes.NewReader(head), "", separator).next, trialRecords)
	sample = sample[countComments(sample):]
	t := trial{separator: separator, records: len(sample)}
	width := usualWidth(sample)
	if width < 2 {
		return t
	}
	var all tally
	for _, r := range sample {
		if len(r.cells) == width {
			t.regular++
			one := r.tally(nil)
			all.numbers, all.words = all.numbers+one.numbers, all.words+one.words
		}
	}
	t.numeric = float64(all.numbers) / float64(max(1, all.numbers+all.words))
	return t
}
