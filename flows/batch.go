package flows

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/parallel"
	"github.com/causalflow/causalflow/internal/simd"
)

// Invertible is a bijection between the rows of a table and rows of noise,
// which may depend on some given columns. A Flow is one.
type Invertible interface {
	// ToNoise returns each row's noise, and log|det ∂noise/∂x| there.
	ToNoise(ctx context.Context, x, given [][]float64) (noise [][]float64, logDet []float64, err error)

	// FromNoise returns the rows that the noise produces.
	FromNoise(ctx context.Context, noise, given [][]float64) (x [][]float64, err error)
}

// ToNoise implements Invertible.
func (f *Flow) ToNoise(ctx context.Context, x, given [][]float64) (noise [][]float64, logDet []float64, err error) {
	if f.Padding > 0 {
		return nil, nil, errors.New("this flow pads its data with random numbers, so a row has no one noise; use a kind that is a bijection")
	}
	out, err := f.mapRows(ctx, x, given, f.Dim(), f.Dim()+1, func(x, given *ad.Tensor) (*ad.Tensor, error) {
		noise, logDet, err := f.Forward(x, given)
		return ad.Concat(noise, logDet), err
	})
	if err = orOverflow(err, out, notFinite); err != nil {
		return nil, nil, err
	}
	return out[:f.Dim():f.Dim()], out[f.Dim()], nil
}

// FromNoise implements Invertible.
func (f *Flow) FromNoise(ctx context.Context, noise, given [][]float64) ([][]float64, error) {
	x, err := f.mapRows(ctx, noise, given, f.Dim()+f.Padding, f.Dim(), func(noise, given *ad.Tensor) (*ad.Tensor, error) {
		noise.Tape().SkipLogDet = true
		x, _, err := f.Inverse(noise, given)
		return x, err
	})
	if err = orOverflow(err, x, notFinite); err != nil {
		return nil, err
	}
	return x, nil
}

// LogDensity returns the log-density of each row, in the data's own units.
func (f *Flow) LogDensity(ctx context.Context, x, given [][]float64) ([]float64, error) {
	out, err := f.mapRows(ctx, x, given, f.Dim(), 1, f.Score)
	if err = orOverflow(err, out, math.IsNaN); err != nil {
		return nil, err
	}
	return out[0], nil
}

// Sample draws n rows. A conditional flow needs n rows of given values.
func (f *Flow) Sample(ctx context.Context, n int, given [][]float64, rng *rand.Rand) ([][]float64, error) {
	if n < 0 {
		return nil, fmt.Errorf("cannot draw %d rows", n)
	}
	noise := array.Zeros(f.Dim()+f.Padding, n)
	for i := range n { // row by row, so that a longer sample starts with a shorter one
		for _, column := range noise {
			column[i] = f.Base.Draw(rng)
		}
	}
	return f.FromNoise(ctx, noise, given)
}

const (
	// tileRows is the number of observations on a tape at once: enough to fill
	// the vector kernels, and few enough to stay in the cache.
	tileRows = 128

	// With fewDimensions and no gradients, twice as many fit.
	fewDimensions = 8
)

var idleTapes = [...]sync.Pool{
	ad.Float64: {New: func() any { return ad.NewTape(ad.Float64) }},
	ad.Float32: {New: func() any { return ad.NewTape(ad.Float32) }},
}

// onTiles calls task for each tile of the rows, with an empty tape whose noise depends only on the tile.
func onTiles(ctx context.Context, precision ad.Precision, rows, tile int, task func(t *ad.Tape, from, to int) error) error {
	return parallel.Tiles(ctx, rows, tile, func(from, to int) error {
		t := idleTapes[precision].Get().(*ad.Tape)
		defer idleTapes[precision].Put(t)
		defer t.Reset()
		t.Seed(0, uint64(from))
		return task(t, from, to)
	})
}

// mapRows checks a table, and returns the columns that step makes of it.
func (f *Flow) mapRows(ctx context.Context, x, given [][]float64, inputs, outputs int,
	step func(x, given *ad.Tensor) (*ad.Tensor, error),
) ([][]float64, error) {
	rows, err := f.checkTable(x, given, inputs)
	if err != nil {
		return nil, err
	}
	out := array.Zeros(outputs, rows)
	tile := tileRows
	if f.Dim() <= fewDimensions {
		tile *= 2
	}
	return out, onTiles(ctx, f.Precision, rows, tile, func(t *ad.Tape, from, to int) error {
		var context *ad.Tensor
		if len(given) > 0 {
			context = t.Load(given, from, to)
		}
		y, err := step(t.Load(x, from, to), context)
		if err != nil {
			return fmt.Errorf("rows %d to %d: %w", from+1, to, err)
		}
		y.Store(out, from)
		return nil
	})
}

// checkTable returns the number of rows.
func (f *Flow) checkTable(x, given [][]float64, width int) (int, error) {
	if len(x) != width || width == 0 {
		return 0, fmt.Errorf("the flow takes %d columns, not %d; x[j][i] is column j of row i", width, len(x))
	}
	if len(given) != f.Context() {
		return 0, fmt.Errorf("the flow is conditional on %d columns, not %d", f.Context(), len(given))
	}
	rows := len(x[0])
	return rows, errors.Join(checkColumns("column", x, rows), checkColumns("given column", given, rows))
}

func checkColumns(noun string, columns [][]float64, rows int) error {
	for j, column := range columns {
		if len(column) != rows {
			return fmt.Errorf("%s %d has %d rows, not %d", noun, j+1, len(column), rows)
		}
		if i := firstBad(column, notFinite); i >= 0 {
			return fmt.Errorf("%s %d is %v in row %d; fill in or drop that row", noun, j+1, column[i], i+1)
		}
	}
	return nil
}

// orOverflow returns err if there is one, and otherwise names the first bad result.
func orOverflow(err error, columns [][]float64, bad func(float64) bool) error {
	if err != nil {
		return err
	}
	for _, column := range columns {
		if i := firstBad(column, bad); i >= 0 {
			return fmt.Errorf("row %d is too far from the training data: the flow gives %v there", i+1, column[i])
		}
	}
	return nil
}

// firstBad searches only a column that holds something other than finite numbers.
func firstBad(column []float64, bad func(float64) bool) int {
	if !notFinite(simd.Sum(column)) {
		return -1
	}
	return slices.IndexFunc(column, bad)
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
