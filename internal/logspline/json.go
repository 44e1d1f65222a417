package logspline

import (
	"encoding/json"
	"errors"
	"fmt"
)

// saved is a density's form in a model file: the knots of its map to normal noise.
type saved struct {
	Values []float64 `json:"values"`
	Noises []float64 `json:"noises"`
	Slopes []float64 `json:"slopes"`
}

// MarshalJSON writes the knots of the map.
func (d *Density) MarshalJSON() ([]byte, error) {
	return json.Marshal(saved{d.x, d.z, d.slope})
}

// UnmarshalJSON reads a density, and refuses one whose map is not increasing.
func (d *Density) UnmarshalJSON(text []byte) error {
	var s saved
	if err := json.Unmarshal(text, &s); err != nil {
		return err
	}
	read := Density{s.Values, s.Noises, s.Slopes}
	if err := read.validate(); err != nil {
		return err
	}
	*d = read
	return nil
}

func (d *Density) validate() error {
	if len(d.x) == 0 || len(d.z) != len(d.x) || len(d.slope) != len(d.x) {
		return errors.New("a density needs as many values, noises and slopes, and at least one of each")
	}
	// Within these limits no step of the map's arithmetic overflows.
	within := func(v, limit float64) bool { return v > 1/limit && v < limit }
	for k, slope := range d.slope {
		ok := within(slope, 1e280)
		if ok && k > 0 {
			b := d.bin(k - 1)
			ok = within(b.width, 1e280) && within(b.height, 1e15) && within(b.left, 1e12) && within(b.right, 1e12)
		}
		if !ok {
			return fmt.Errorf("a density's map to noise does not rise properly at knot %d", k+1)
		}
	}
	return nil
}
