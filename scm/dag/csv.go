package dag

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// csvStart matches a header with from and to side by side, and captures the separator.
var csvStart = regexp.MustCompile(
	`(?i)^\s*(?:[^\n<>~#]*[,;\t])? *"?(?:from|source|cause)"? *([,;\t]) *"?(?:to|target|effect)"? *(?:[,;\t][^\n<>~]*)?\r?\n`)

// formulaLike matches a cell that a spreadsheet would run, behind any
// apostrophes, so that adding one guards it and removing one restores it.
var formulaLike = regexp.MustCompile(`^'*[=+\-@]`)

func guard(cell string) string {
	if formulaLike.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if formulaLike.MatchString(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

// An edgeRow is a row of an edge CSV under its header.
type edgeRow struct {
	columns map[string]int
	cells   []string
}

// cell returns the row's value under the first of the headings that the file has.
func (r edgeRow) cell(headings ...string) string {
	for _, heading := range headings {
		if i, ok := r.columns[heading]; ok {
			return unguard(strings.TrimSpace(r.cells[i]))
		}
	}
	return ""
}

func (r edgeRow) flag(heading string, otherwise bool) (bool, error) {
	switch cell := r.cell(heading); strings.ToLower(cell) {
	case "":
		return otherwise, nil
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	default:
		return false, fmt.Errorf("%s is %q; write true or false", heading, cell)
	}
}

func readCSV(text string) (draft, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = rune(csvStart.FindStringSubmatch(text)[1][0])
	var d draft
	var row edgeRow
	for {
		var err error
		row.cells, err = reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return d, nil
		case err != nil:
			return draft{}, fmt.Errorf("the graph's CSV: %w", err)
		case row.columns == nil:
			row.columns = map[string]int{}
			for i, heading := range slices.Backward(row.cells) {
				row.columns[strings.ToLower(strings.TrimSpace(heading))] = i
			}
		default:
			if err := d.addRow(row); err != nil {
				line, _ := reader.FieldPos(0)
				return draft{}, fmt.Errorf("line %d of the graph: %w", line, err)
			}
		}
	}
}

// addRow adds an edge or, when the row has no "to", a node.
func (d *draft) addRow(row edgeRow) error {
	decided, decidedErr := row.flag("decided", true)
	hiddenCause, hiddenErr := row.flag("hidden_cause", false)
	latent, latentErr := row.flag("latent", false)
	if err := errors.Join(decidedErr, hiddenErr, latentErr); err != nil {
		return err
	}
	from, to := row.cell("from", "source", "cause"), row.cell("to", "target", "effect")
	switch {
	case from == "" && to != "":
		return fmt.Errorf("the edge to %q comes from nothing", to)
	case to != "":
		return d.connect([]string{from}, arrow{kind: kindOf(decided, hiddenCause)}, []string{to})
	case from != "":
		d.nodes = append(d.nodes, from)
		if latent {
			d.latent = append(d.latent, from)
		}
	}
	return nil
}

func writeCSV(out *bytes.Buffer, g *Graph, columns []Column) error {
	header := []string{"from", "to"}
	for _, c := range columns {
		header = append(header, guard(c.Name))
	}
	header = append(header, "decided", "hidden_cause", "latent")
	if !slices.Contains(g.latent, true) {
		header = header[:len(header)-1]
		if g.Blocks() == nil {
			header = header[:len(header)-1]
		}
	}
	rows := [][]string{header}
	for _, e := range g.edges {
		row := []string{guard(e.From), guard(e.To)}
		for _, c := range columns {
			cell := ""
			if value, ok := c.value(e); ok {
				cell = strconv.FormatFloat(value, 'g', -1, 64)
			}
			row = append(row, cell)
		}
		row = append(row, strconv.FormatBool(e.Kind != Undecided), strconv.FormatBool(e.Kind == Bidirected), "")
		rows = append(rows, row[:len(header)])
	}
	for v, name := range g.names {
		if g.latent[v] || g.isolated(v) {
			row := make([]string, len(header))
			row[0] = guard(name)
			if g.latent[v] {
				row[len(row)-1] = "true"
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
