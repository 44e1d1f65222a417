package mechanism

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/causalflow/causalflow/internal/smooth"
)

// saved is a fitted mechanism in a model file. Exactly one field is set.
type saved struct {
	Smooth   *smooth.Model    `json:"smooth,omitempty"`
	Neural   *neural          `json:"neural,omitempty"`
	Gaussian *Gaussian        `json:"gaussian,omitempty"`
	Steps    *savedSteps      `json:"steps,omitempty"`
	Category *categorical     `json:"category,omitempty"`
	Mass     *savedMass       `json:"mass,omitempty"`
	Censored *smooth.Censored `json:"censored,omitempty"`
	Tilted   *tilted          `json:"tilted,omitempty"`
	Averaged *savedAveraged   `json:"averaged,omitempty"`
}

// A saver is a mechanism that has a saved form.
type saver interface{ save() saved }

func (m *locationScale) save() saved { return saved{Smooth: m.model} }

// Marshal returns a fitted mechanism as JSON, which holds no training rows.
func Marshal(m Mechanism) ([]byte, error) {
	fitted, ok := m.(saver)
	if !ok {
		return nil, fmt.Errorf("cannot save the equation %q: only fitted equations can be saved", m)
	}
	return json.Marshal(fitted.save())
}

// Unmarshal rebuilds the mechanism of child that [Marshal] saved.
func Unmarshal(data []byte, child Variable, parents []Variable) (Mechanism, error) {
	var (
		s saved
		m Mechanism
	)
	err := json.Unmarshal(data, &s)
	if err == nil {
		m, err = s.load(child, parents)
	}
	if err != nil {
		return nil, fmt.Errorf("the equation of %q is damaged: %w", child.Name, err)
	}
	return m, nil
}

func (s saved) load(child Variable, parents []Variable) (Mechanism, error) {
	if child.Values != nil && (s.Smooth != nil || s.Neural != nil) {
		return nil, errors.New("it is continuous, but the variable has levels")
	}
	if s.Smooth != nil {
		return &locationScale{s.Smooth}, s.Smooth.Validate(levelCounts(parents))
	}
	if s.Neural != nil {
		return s.Neural, s.Neural.validate(parents)
	}
	if s.Gaussian != nil {
		return *s.Gaussian, s.Gaussian.validate(child, parents)
	}
	if s.Steps != nil {
		return s.Steps.load(child, parents)
	}
	if s.Category != nil {
		return s.Category, s.Category.validate(child, parents)
	}
	if s.Censored != nil {
		return censored{s.Censored}, censored{s.Censored}.validate(child, parents)
	}
	if s.Mass != nil {
		return s.Mass.load(child, parents)
	}
	if s.Tilted != nil {
		return s.Tilted, s.Tilted.validate(child, parents)
	}
	if s.Averaged != nil {
		return s.Averaged.load(child, parents)
	}
	return nil, errors.New("it is of no known kind")
}
