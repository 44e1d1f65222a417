package words

import (
	"math"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Number(23.51457), "23.51"},
		{Number(999.99), "1000"},
		{Number(1234567.8), "1234568"},
		{Number(0.000123456), "0.0001235"},
		{Number(math.Copysign(0, -1)), "0"},
		{Number(3e20), "3e+20"},
		{Number(math.NaN()), "n/a"},
		{Percent(0.95), "95%"},
		{Percent(0.1234), "12.3%"},
		{Percent(0.99999), ">99.9%"},
		{Count(1, "row"), "1 row"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
