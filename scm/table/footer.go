package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// longestFooter is the most records that may be notes below a table.
const longestFooter = 100

// The first cells of rows that sum up a table. The second kind are also common levels.
var (
	totalLabels   = []string{"total", "totals", "grand total", "subtotal", "totale", "totaal", "gesamt", "summe", "итого", "合計", "合计", "总计"}
	summaryLabels = append([]string{"sum", "mean", "average", "median"}, totalLabels...)
)

// A footer holds records that look like totals or notes, until it is known
// whether they are the last in the file.
type footer struct {
	held        []record
	lastLine    int  // of the latest record
	afterBlank  bool // whether blank lines came before the latest one
	labelIsData bool // a row labelled as a summary has had data after it
}

// nextRow returns the next record that is data, valid until the next call.
func (g *grid) nextRow() (record, error) {
	f := &g.footer
	for len(g.ready) == 0 {
		r, err := g.nextRecord()
		if errors.Is(err, io.EOF) {
			g.warnSkipped(f.held, "below")
			f.held = nil
		}
		switch {
		case err != nil:
			return r, err
		case len(f.held) < longestFooter && g.mayBeFooter(r):
			f.held = append(f.held, r.clone())
		case len(f.held) == 0:
			return r, nil
		default:
			g.releaseHeld()
			g.ready = append(g.ready, r.clone())
		}
	}
	r := g.ready[0]
	g.ready = g.ready[1:]
	return r, nil
}

// releaseHeld makes rows of the held records, since data follow them. Only comments go.
func (g *grid) releaseHeld() {
	f := &g.footer
	for _, r := range f.held {
		if r.isMarkup() && len(r.cells) != g.width {
			continue
		}
		if r.hasLabel(totalLabels) && !f.labelIsData {
			g.warnings = append(g.warnings, fmt.Sprintf("%s is inside the table, so it counts as data; delete it if it sums other rows: %s", g.place(r), r.excerpt()))
		}
		f.labelIsData = f.labelIsData || r.hasLabel(summaryLabels)
		g.ready = append(g.ready, r)
	}
	f.held = nil
}

// nextRecord returns the next record that is not blank.
func (g *grid) nextRecord() (r record, err error) {
	for {
		if len(g.queue) > 0 {
			r, g.queue = g.queue[0], g.queue[1:]
		} else if r, err = g.source(); err != nil {
			return r, err
		}
		if r.opening() != nil {
			f := &g.footer
			f.afterBlank, f.lastLine = f.lastLine > 0 && r.line > f.lastLine+1, r.line
			return r, nil
		}
	}
}

// mayBeFooter is asked of every record, so it rules out ordinary rows first.
func (g *grid) mayBeFooter(r record) bool {
	f, opening := &g.footer, r.opening()
	isShort := len(r.cells) < g.span && g.separator != noSeparator
	if lead := opening[0]; isDigit(lead) || lead == '-' || g.span == 1 && !r.isMarkup() {
		return false
	}
	if r.hasLabel(summaryLabels) {
		return !f.labelIsData
	}
	isOdd := isShort || r.extent() == 1 || r.extent() > g.span
	if !isOdd && g.separator != whitespace {
		return false
	}
	first := r.text(0)
	isLabelled := r.isMarkup() || strings.HasPrefix(first, "*") || strings.HasSuffix(first, ":") || strings.Contains(first, ": ")
	isApart := f.afterBlank || len(f.held) > 0
	if g.separator == whitespace {
		return (isLabelled || isApart) && (isOdd || g.numeric[0]) && !isMissing(first) && !looksLikeNumber(first)
	}
	isSentence := strings.Contains(first, " ") && r.extent() == 1 && g.numeric[0]
	return (isLabelled || isApart || isSentence) && r.tally(g.numeric).numbers == 0 && !isMissing(first)
}

func (r record) hasLabel(labels []string) bool {
	label := r.opening()
	for len(label) > 0 && (label[len(label)-1] == ':' || label[len(label)-1] == ' ') {
		label = label[:len(label)-1]
	}
	for _, known := range labels {
		if len(label) == len(known) && strings.EqualFold(string(label), known) {
			return true
		}
	}
	return false
}
