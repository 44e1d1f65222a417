package main

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// A page is an answer for a person. Users' text cannot steer the terminal from it.
type page struct{ text bytes.Buffer }

// linef adds a line.
func (p *page) linef(format string, args ...any) {
	p.text.WriteString(printableLines(fmt.Sprintf(format, args...)) + "\n")
}

// gap ends a paragraph. It adds nothing at the top or after another gap.
func (p *page) gap() {
	if p.text.Len() > 0 && !bytes.HasSuffix(p.text.Bytes(), []byte("\n\n")) {
		p.text.WriteByte('\n')
	}
}

// table adds aligned columns, with numbers to the right. The header may be nil.
func (p *page) table(header []string, rows [][]string) {
	t := pretty.NewWriter()
	t.SetStyle(pretty.Style{Box: pretty.BoxStyle{PaddingLeft: "  "}})
	t.SuppressTrailingSpaces()
	if header != nil {
		t.AppendHeader(printableRow(header))
	}
	var configs []pretty.ColumnConfig
	for _, row := range rows {
		t.AppendRow(printableRow(row))
		for i, cell := range row {
			if i == len(configs) {
				configs = append(configs, pretty.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
			}
			if !numberLike.MatchString(cell) {
				configs[i].Align, configs[i].AlignHeader = text.AlignLeft, text.AlignLeft
			}
		}
	}
	t.SetColumnConfigs(configs)
	p.text.WriteString(t.Render() + "\n")
}

var numberLike = regexp.MustCompile(`^([<>±+-]? ?\d[\d.,e+-]*[%x]?|-|n/a|)$`)

func printableRow(cells []string) pretty.Row {
	row := make(pretty.Row, len(cells))
	for i, cell := range cells {
		row[i] = printable(cell)
	}
	return row
}

// printable spells out the characters that would move a terminal's cursor,
// change its colours or reverse its text.
func printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// printableLines is printable for text whose line breaks are meant.
func printableLines(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	for i, line := range lines {
		lines[i] = printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}
