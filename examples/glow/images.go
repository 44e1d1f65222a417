package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/normal"
)

// An image is one of the rectangles, plus normal noise on every pixel. Its density is therefore known.
const (
	side, pixels = 8, side * side
	noise        = 0.15
)

// rectangles holds every filled rectangle whose sides are 3 to 5 pixels.
var rectangles = func() (all [][]float64) {
	var spans [][]float64
	for length := 3; length <= 5; length++ {
		for start := range side - length + 1 {
			span := make([]float64, side)
			floats.AddConst(1, span[start:start+length])
			spans = append(spans, span)
		}
	}
	for _, down := range spans {
		for _, across := range spans {
			image := make([]float64, pixels)
			for j := range image {
				image[j] = down[j/side] * across[j%side]
			}
			all = append(all, image)
		}
	}
	return all
}()

// generate returns a column for each pixel.
func generate(count int, rng *rand.Rand) [][]float64 {
	images := make([][]float64, pixels)
	for range count {
		for j, value := range rectangles[rng.IntN(len(rectangles))] {
			images[j] = append(images[j], value+noise*rng.NormFloat64())
		}
	}
	return images
}

func trueLogDensity(images [][]float64) []float64 {
	scores, terms := make([]float64, len(images[0])), make([]float64, len(rectangles))
	for i := range scores {
		clear(terms)
		for k, rectangle := range rectangles {
			for j, value := range rectangle {
				terms[k] += normal.LogPDF((images[j][i] - value) / noise)
			}
		}
		scores[i] = floats.LogSumExp(terms) - math.Log(float64(len(terms))) - pixels*math.Log(noise)
	}
	return scores
}

const shown = 16

// strip draws the first images in a row.
func strip(title string, images [][]float64) chart.Panel {
	const zoom, stride = 4, side + 1
	return study.Picture(title, shown*stride*zoom, side*zoom, 1, func(col, row int) float64 {
		col /= zoom
		if col%stride == side {
			return 0
		}
		return 0.15 + 0.7*images[row/zoom*side+col%stride][col/stride]
	})
}
