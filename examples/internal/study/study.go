// Package study holds what the studies' commands share.
package study

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/jedib0t/go-pretty/v6/table"
)

// DataFlag declares --data, the folder that holds data/ and oracles/.
func DataFlag(dir *string) {
	flag.StringVar(dir, "data", os.Getenv("CAUSALFLOW_DATA"), "the `folder` that holds data/; without one, only simulations run")
}

// Main parses the flags and runs a study until it ends or is interrupted.
func Main(run func(ctx context.Context, out io.Writer) error) {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// A Table gathers rows, and prints them as Markdown for a study's README.
type Table struct{ writer table.Writer }

// NewTable starts a table with the given column headings.
func NewTable(header ...any) Table {
	t := Table{table.NewWriter()}
	t.writer.AppendHeader(header)
	return t
}

// Add appends a row.
func (t Table) Add(cells ...any) { t.writer.AppendRow(cells) }

// Print writes the table and an empty line.
func (t Table) Print(out io.Writer) { fmt.Fprintf(out, "%s\n\n", t.writer.RenderMarkdown()) }

// Percent words part as a share of whole.
func Percent(part, whole float64) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*part/whole)
}
