package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

// In these lines, # stands for "1" at the usual size and "10" at ten times that.
var scalingJobs = []struct{ grows, name, line string }{
	{"rows, from 2,500", "fit", "fit rows#.csv --graph rows#.edges.csv -o out.model"},
	{"rows, from 2,500", "fit, a tenth of cells missing", "fit gaps#.csv --graph rows#.edges.csv"},
	{"rows, from 2,500", "counterfactual --interval", "counterfactual rows#.csv --model out.model --do a=0.5 --interval"},
	{"rows, from 2,500", "counterfactual, a tenth of cells missing", "counterfactual gaps#.csv --model out.model --do a=0.5"},
	{"rows, from 2,500", "counterfactual --target", "counterfactual rows#.csv --model out.model --target y>=3 --vary b"},
	{"rows, from 2,500", "counterfactual, fitting a binary mediator", "counterfactual treated#.csv --graph treated#.edges.csv --do x+=0.5"},
	{"rows, from 2,500", "effect", "effect treated#.csv --graph treated#.edges.csv --treatment t --outcome y"},
	{"rows, from 2,500", "explain, every row", "explain rows#.csv --model out.model --outcome y -o out.csv"},
	{"rows, from 2,500", "check", "check rows#.csv --graph rows#.edges.csv"},
	{"rows, from 2,500", "discover", "discover rows#.csv"},
	{"rows, from 2,500", "sem", "sem rows#.csv --graph rows#.edges.csv"},
	{"rows, from 2,500", "report", "report rows#.csv --graph rows#.edges.csv --do a=0.5 -o out.html"},
	{"rows, from 20,000", "CSV to CSV", "counterfactual file#.csv --model out.model --do a=0.5 -o out.csv"},
	{"rows, from 20,000", "gzip to gzip", "counterfactual file#.csv.gz --model out.model --do a=0.5 -o out.csv.gz"},
	{"rows, from 20,000", "Parquet to Parquet", "counterfactual file#.parquet --model out.model --do a=0.5 -o out.parquet"},
	{"rows, from 20,000", "xlsx to xlsx", "counterfactual file#.xlsx --model out.model --do a=0.5 -o out.xlsx"},
	{"columns, from 6", "fit", "fit columns#.csv --graph columns#.edges.csv"},
	{"columns, from 6", "check", "check columns#.csv --graph columns#.edges.csv"},
	{"columns, from 6", "discover", "discover columns#.csv"},
	{"columns, from 6", "sem", "sem columns#.csv --graph columns#.edges.csv"},
	{"columns, from 6", "report", "report columns#.csv --graph columns#.edges.csv -o out.html"},
	{"levels, from 30", "fit", "fit levels#.csv --graph levels#.edges.csv"},
	{"levels, from 30", "effect", "effect levels#.csv --graph levels#.edges.csv --treatment t --outcome y"},
	{"levels, from 30", "explain", "explain levels#.csv --graph levels#.edges.csv --outcome y"},
	{"levels, from 30", "discover", "discover levels#.csv"},
}

// timeScaling times each command at a usual size and at ten times that.
func (b *bench) timeScaling(ctx context.Context, out io.Writer) error {
	if err := errors.Join(b.saveScaled("1", 1), b.saveScaled("10", 10)); err != nil {
		return err
	}
	results := study.NewTable("Ten times the", "Command", "Seconds", "At ten times", "Growth", "MiB at ten times")
	for _, job := range scalingJobs {
		usual, err := b.best(ctx, strings.ReplaceAll(job.line, "#", "1"))
		if err != nil {
			return err
		}
		tenfold, err := b.best(ctx, strings.ReplaceAll(job.line, "#", "10"))
		if err != nil {
			return err
		}
		results.Add(job.grows, job.name, figure(usual.seconds), figure(tenfold.seconds), figure(tenfold.seconds/usual.seconds), figure(tenfold.mebibytes))
	}
	results.Print(out)
	return nil
}

func (b *bench) saveScaled(suffix string, times int) error {
	err := errors.Join(
		b.saveModel("rows"+suffix, five(), 2500*times),
		b.saveModel("treated"+suffix, treated(3), 2500*times),
		b.saveModel("levels"+suffix, treated(30*times), 2500),
		b.saveRandom("columns"+suffix, 6*times, 1000),
		table.WriteFile(b.path("gaps"+suffix+".csv"), withGaps(rounded(simulate.Rows(five(), 2500*times, 1)))),
	)
	data := rounded(simulate.Rows(five(), 20_000*times, 1))
	for _, extension := range []string{".csv", ".csv.gz", ".parquet", ".xlsx"} {
		err = errors.Join(err, table.WriteFile(b.path("file"+suffix+extension), data))
	}
	return err
}
