package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// measurements are normal draws with six decimals.
func measurements(columns, rows int) *Table {
	rng := rand.New(rand.NewPCG(1, 2))
	all := make([]*Column, columns)
	for i := range all {
		values := make([]float64, rows)
		for row := range values {
			values[row] = math.Round(1e6*rng.NormFloat64()) / 1e6
		}
		all[i] = NumberColumn(fmt.Sprint("x", i), values)
	}
	table, _ := New(all...)
	return table
}

// BenchmarkStream parses five columns and writes three of them anew, in full precision.
func BenchmarkStream(b *testing.B) {
	for _, c := range []struct {
		format string
		rows   int
	}{{"csv", 1e6}, {"csv.gz", 1e6}, {"parquet", 1e6}, {"xlsx", 2e4}} {
		b.Run(c.format, func(b *testing.B) {
			path := save(b, measurements(5, c.rows), "in."+c.format)
			for b.Loop() {
				if err := stream(path, path+"."+c.format, scaleLastThree); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*c.rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func scaleLastThree(chunk *Table) *Table {
	for i, c := range chunk.Columns() {
		if values, _ := c.Numbers(); i >= 2 {
			for row := range values {
				values[row] *= math.Pi
			}
			chunk = chunk.With(c.Replace(values))
		}
	}
	return chunk
}

// BenchmarkLoad reads and parses 20 columns of a million rows.
func BenchmarkLoad(b *testing.B) {
	path := save(b, measurements(20, 1e6), "in.csv")
	b.ReportAllocs()
	for b.Loop() {
		for _, c := range load(b, path).Columns() {
			if _, err := c.Numbers(); err != nil {
				b.Fatal(err)
			}
		}
	}
}
