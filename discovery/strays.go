package discovery

import (
	"math"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/words"
)

const longTail = 5 // times the spread of the middle 80%

// dropStrays makes gaps of a few values that lie further from all the others than
// those lie from one another. One typing error would otherwise decide a direction,
// since it looks like heavy-tailed noise in its own column.
func (d *dataset) dropStrays(v *variable) {
	sorted := array.SortedObserved(v.Data)
	if v.Values != nil || len(sorted) <= MinRows {
		return
	}
	few, last := max(1, len(sorted)/200), len(sorted)-1
	low, high := few, last-few
	// In a tail that is long anyway, wide gaps are natural.
	if core := sorted[high] - sorted[low]; core == 0 || core > longTail*(sorted[last-last/10]-sorted[last/10]) {
		return
	}
	for grown := true; grown; {
		span, kept := sorted[high]-sorted[low], high-low
		if high < last && sorted[high+1]-sorted[high] <= span {
			high++
		}
		if low > 0 && sorted[low]-sorted[low-1] <= span {
			low--
		}
		grown = high-low > kept
	}
	if strays := last - (high - low); strays > 0 {
		d.warnf("column %q has %s far beyond the rest (%g to %g), taken as missing", v.Name, words.Count(strays, "value"), sorted[low], sorted[high])
	}
	for i, x := range v.Data {
		if x < sorted[low] || x > sorted[high] {
			v.Data[i] = math.NaN()
		}
	}
}
