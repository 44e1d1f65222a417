package discovery

import (
	"cmp"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// canonical reorders the columns and the rows by hashes of their ranks. What
// follows then sees the same input whatever the order, names and units of the
// file, and any run of rows is a random sample.
func (d *dataset) canonical(seed uint64) *dataset {
	classes, labels := make([][]int, len(d.variables)), make([][]uint64, len(d.variables))
	for j, v := range d.variables {
		classes[j], labels[j] = v.classes()
	}
	// Rows take their keys from their values' labels, and values their labels from
	// the rows that hold them, which tells apart levels and columns that look alike.
	var keys []uint64
	for range 3 {
		keys = make([]uint64, d.rows)
		for j, v := range d.variables {
			for i, class := range classes[j] {
				keys[i] += mix(labels[j][class])
				if v.wasSet(i) {
					keys[i] += mix(^labels[j][class])
				}
			}
		}
		for j := range labels {
			for i, class := range classes[j] {
				labels[j][class] += mix(keys[i])
			}
		}
	}
	copies := map[uint64]uint64{}
	for i, key := range keys {
		keys[i] = mix(mix(key+copies[key]) + seed)
		copies[key]++
	}
	signatures := make([]uint64, len(labels))
	for j := range labels {
		for _, label := range labels[j] {
			signatures[j] += mix(label)
		}
	}
	return d.take(ascending(signatures), ascending(keys))
}

// classes numbers each row's value, with 0 for a missing one, and gives each
// number a first label: its rank or, for an unordered level, the same for all.
func (v *variable) classes() (classes []int, labels []uint64) {
	values, _ := tally(v.Data)
	classes, labels = make([]int, len(v.Data)), make([]uint64, len(values)+1)
	for i, x := range v.Data {
		if !math.IsNaN(x) {
			rank, _ := slices.BinarySearch(values, x)
			classes[i] = rank + 1
		}
	}
	for class := range labels {
		labels[class] = uint64(class)
		if v.Type == mechanism.Unordered || len(values) == 2 {
			labels[class] = uint64(min(class, 1))
		}
	}
	return classes, labels
}

// tally returns the distinct values in ascending order, and how often each occurs.
func tally(data []float64) (values []float64, counts []int) {
	sorted := array.SortedObserved(data)
	for i, x := range sorted {
		if i == 0 || x != sorted[i-1] {
			values, counts = append(values, x), append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	return values, counts
}

// ascending returns the indices that put the keys in order.
func ascending(keys []uint64) []int {
	order := array.Span(0, len(keys))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
	return order
}

// mix is the SplitMix64 hash.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
