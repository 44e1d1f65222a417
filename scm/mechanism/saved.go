package mechanism

import (
	"encoding/json"
	"fmt"
)

// Marshal returns a fitted mechanism as JSON, which holds no training rows.
func Marshal(m Mechanism) ([]byte, error) {
	if _, ok := m.(*linear); !ok {
		return nil, fmt.Errorf("cannot save the equation %q: only fitted equations can be saved", m)
	}
	return json.Marshal(m)
}

// Unmarshal rebuilds the mechanism of child that [Marshal] saved.
func Unmarshal(data []byte, child Variable, parents []Variable) (Mechanism, error) {
	m := new(linear)
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("the equation of %q is damaged: %w", child.Name, err)
	}
	if len(m.Slopes) != len(parents) || m.Scale <= 0 {
		return nil, fmt.Errorf("the equation of %q is damaged", child.Name)
	}
	return m, nil
}
