package array

import (
	"math"
	"reflect"
	"strconv"
	"testing"
)

func TestResults(t *testing.T) {
	gappy := []float64{3, math.NaN(), 1}
	for name, c := range map[string]struct{ got, want any }{
		"Map":            {Map([]int{4, 2}, strconv.Itoa), []string{"4", "2"}},
		"Span":           {Span(2, 5), []int{2, 3, 4}},
		"Where":          {Where(5, func(i int) bool { return i%2 == 1 }), []int{1, 3}},
		"Pick":           {Pick([]string{"a", "b"}, []int{1, 1, 0}), []string{"b", "b", "a"}},
		"Pick from nil":  {Pick([]float64(nil), []int{1}), []float64(nil)},
		"Zeros":          {Zeros(2, 1), [][]float64{{0}, {0}}},
		"Observed":       {Observed(gappy), []float64{3, 1}},
		"SortedObserved": {SortedObserved(gappy), []float64{1, 3}},
		"Indicator":      {[]float64{Indicator(false), Indicator(true)}, []float64{0, 1}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s gave %v, want %v", name, c.got, c.want)
		}
	}
	if gappy[0] != 3 || !math.IsNaN(gappy[1]) {
		t.Errorf("the input became %v", gappy)
	}
}
