package causal

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// readContrast settles the two values to compare, and the outcome's level.
func (s *study) readContrast() (err error) {
	seen := array.SortedObserved(s.treatment.Data)
	switch t := s.treatment; {
	case len(t.Values) == 2:
		s.from, s.to = baselineFirst(t.Variable)
	case s.From != "" && s.To != "":
	case t.IsText() && s.Curve:
		s.from, s.to = t.Values[0], t.Values[len(t.Values)-1]
	case t.IsText():
		return fmt.Errorf("say which levels of %q to compare with --from and --to: it takes %s", t.Name, t.Domain())
	default:
		s.from, s.to = seen[len(seen)/4], seen[3*len(seen)/4]
		if s.from == s.to {
			s.from, s.to = seen[0], seen[len(seen)-1]
		}
		if !s.Curve {
			return fmt.Errorf("say which values of %q to compare, such as --from %.4g --to %.4g, or ask for --curve", t.Name, s.from, s.to)
		}
	}
	if err := s.readEnds(scm.Summary{Observed: len(seen), Min: seen[0], Max: seen[len(seen)-1]}); err != nil {
		return err
	}
	return s.readOutcomeLevel()
}

func (s *study) readEnds(seen scm.Summary) (err error) {
	from, to := s.from, s.to
	if s.From != "" {
		if s.from, err = s.readValue(s.From, seen); err != nil {
			return err
		}
	}
	if s.To != "" {
		if s.to, err = s.readValue(s.To, seen); err != nil {
			return err
		}
	}
	switch twoLevels := len(s.treatment.Values) == 2; {
	case s.from != s.to:
	case twoLevels && s.To == "":
		s.to = from
	case twoLevels && s.From == "":
		s.from = to
	default:
		return fmt.Errorf("--from and --to are both %s; name two different values of %q", s.treatment.Spell(s.to), s.Treatment)
	}
	return nil
}

func (s *study) readValue(text string, seen scm.Summary) (float64, error) {
	t := s.treatment.Variable
	x, err := t.Parse(strings.TrimSpace(text))
	switch {
	case err != nil:
		return 0, err
	case t.Type == mechanism.Count && !t.Allows(x):
		return 0, fmt.Errorf("%q takes %s, not %g; to go between them, pass --type '%[1]s=continuous'", t.Name, t.Domain(), x)
	case seen.Far(x) && !s.Extrapolate:
		return 0, tooFar(scm.Node{Variable: t, Summary: seen}, x)
	}
	return x, nil
}

// baselineFirst orders two levels so that the untreated one, where its name tells, comes first.
func baselineFirst(v mechanism.Variable) (from, to float64) {
	baselines := []string{"control", "placebo", "untreated", "unexposed", "none", "no", "false", "off", "sham", "standard", "usual care"}
	if slices.Contains(baselines, strings.ToLower(v.Spell(v.Values[1]))) && !slices.Contains(baselines, strings.ToLower(v.Spell(v.Values[0]))) {
		return v.Values[1], v.Values[0]
	}
	return v.Values[0], v.Values[1]
}

// readOutcomeLevel settles which level counts, where the outcome has no mean of its own.
func (s *study) readOutcomeLevel() error {
	y := s.outcome
	switch {
	case s.OutcomeLevel != "" && y.Values == nil:
		return fmt.Errorf("%q has no levels, so --outcome-level does not apply", y.Name)
	case s.OutcomeLevel != "":
		level, err := y.Parse(s.OutcomeLevel)
		if err == nil {
			s.OutcomeLevel = y.Spell(level)
		}
		return err
	case len(y.Values) == 2 && (y.IsText() || s.Necessity):
		_, event := baselineFirst(y.Variable)
		s.OutcomeLevel = y.Spell(event)
	case y.IsText():
		s.OutcomeLevel = y.Levels[len(y.Levels)-1]
	}
	return nil
}

// atLevel returns the study with the outcome replaced by 1 at the given level and 0 elsewhere.
func (s *study) atLevel(level string) *study {
	value, _ := s.outcome.Parse(level) // It is one of the outcome's own.
	binary := *s
	binary.OutcomeLevel = level
	binary.outcome.Variable = mechanism.Variable{Name: s.outcome.Name, Type: mechanism.Binary, Values: []float64{0, 1}}
	binary.outcome.Data = array.Of(len(s.rows), func(i int) float64 {
		if y := s.outcome.Data[i]; !math.IsNaN(y) {
			return array.Indicator(y == value)
		}
		return math.NaN()
	})
	return &binary
}
