package causal

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/causalflow/causalflow/internal/words"
)

// Policy words the interventions, and the conditions that limit them, for a person.
func (s Summary) Policy() string {
	text := words.And(s.Do, Intervention.Describe)
	if s.Goal != nil {
		least := fmt.Sprintf("the least change in %s that gives %s", strings.Join(s.Goal.Vary, " or "), s.Goal.Target)
		text = strings.TrimPrefix(text+" and "+least, " and ")
	}
	if len(s.Where) > 0 {
		text += " where " + words.And(s.Where, Condition.String)
	}
	return cmp.Or(text, "no intervention")
}
