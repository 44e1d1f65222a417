package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/words"
	"github.com/causalflow/causalflow/scm/dag"
)

const mostNamed = 4 // in one sentence

// Findings are the report's main results in plain sentences.
func (r *Report) Findings() (sentences []string) {
	if r.whatIf != nil {
		sentences = append(sentences, r.whatIfFinding())
	}
	if r.diagnosis.Contradicted {
		sentences = append(sentences, fmt.Sprintf("Take care with every number here: the checks found %s in the model. The first: %s", words.Count(len(r.diagnosis.Verdict), "fault"), r.diagnosis.Verdict[0]))
	}
	if r.found != nil {
		sentences = append(sentences, r.discoveryFinding()+" Every effect here holds only if that graph is right.")
	}
	named := 0
	for _, e := range r.effects {
		if e.refusal == nil && named < mostNamed-1 {
			sentences, named = append(sentences, e.finding()), named+1
		}
	}
	if !r.diagnosis.Contradicted {
		sentences = append(sentences, "The checks found nothing in the data that contradicts the model.")
	}
	return sentences
}

func (r *Report) discoveryFinding() string {
	edges, undecided := len(r.found.Edges), len(r.graph.Undecided())
	text := fmt.Sprintf("The search found %s among %s", words.Count(edges, "direct link"), words.Count(len(r.found.Nodes), "variable"))
	switch undecided {
	case edges:
		if edges == 0 {
			return text + ": as far as these rows show, none affects another."
		}
		return text + ", but the data do not tell the direction of any."
	case 0:
		return text + ", and the direction of each."
	}
	return fmt.Sprintf("%s. The data tell the direction of %d, and leave %d undecided.", text, edges-undecided, undecided)
}

func (e effect) outcome() string {
	if e.OutcomeLevel != "" {
		return fmt.Sprintf("the chance that %s is %s", e.Outcome, e.OutcomeLevel)
	}
	return e.Outcome
}

func (e effect) finding() string {
	change := fmt.Sprintf("Changing %s from %s to %s", e.Treatment, e.From, e.To)
	interval := fmt.Sprintf("95%% interval %s to %s", words.Signed(e.Low), words.Signed(e.High))
	if e.Overlap != nil && e.Overlap.Poor {
		interval += "; this rests in part on extrapolation"
	}
	if e.Low <= 0 && e.High >= 0 {
		return fmt.Sprintf("%s has no clear effect on %s (%s).", change, e.outcome(), interval)
	}
	verb := "raises"
	if e.Value < 0 {
		verb = "lowers"
	}
	return fmt.Sprintf("%s %s %s by %s on average (%s).", change, verb, e.outcome(), words.Number(math.Abs(e.Value)), interval)
}

func (r *Report) whatIfFinding() string {
	followers := slices.DeleteFunc(slices.Clone(r.whatIf.Changes), func(c causal.Change) bool {
		return slices.ContainsFunc(r.whatIf.Do, func(do causal.Intervention) bool { return do.Variable() == c.Variable })
	})
	outcome := "nothing else would change: in this graph no other variable follows"
	if len(followers) > 0 {
		slices.SortStableFunc(followers, func(a, b causal.Change) int { return cmp.Compare(r.sizeOf(b), r.sizeOf(a)) })
		outcome = words.And(followers[:min(len(followers), mostNamed)], describeChange)
	}
	var reached []string
	for _, c := range r.whatIf.Changes {
		reached = append(reached, c.Variable)
	}
	if guessed := r.undecidedAt(reached...); len(guessed) > 0 {
		return fmt.Sprintf("The data alone cannot say what would happen with %s, because they leave %s undecided. Settle that with --tiers, --require or --graph. If the guesses are right, %s.",
			r.whatIf.Policy(), listEdges(guessed), outcome)
	}
	return fmt.Sprintf("With %s, %s.", r.whatIf.Policy(), outcome)
}

// sizeOf is a change in standard deviations or, for text, in the share of rows at other levels.
func (r *Report) sizeOf(c causal.Change) (size float64) {
	if !math.IsNaN(c.Change) {
		return math.Abs(c.Change) / r.Model.Node(indexOf(r.Model, c.Variable)).Summary.SD
	}
	for _, level := range c.Levels {
		size += math.Abs(level.After - level.Before)
	}
	return size
}

// undecidedAt returns the undecided edges that touch any of the variables.
func (r *Report) undecidedAt(names ...string) []dag.Edge {
	return slices.DeleteFunc(r.graph.Undecided(), func(edge dag.Edge) bool {
		return !slices.Contains(names, edge.From) && !slices.Contains(names, edge.To)
	})
}

func describeChange(c causal.Change) string {
	if !math.IsNaN(c.Change) {
		return fmt.Sprintf("%s would average %s instead of %s", c.Variable, words.Number(c.After), words.Number(c.Before))
	}
	gained := slices.MaxFunc(c.Levels, func(a, b causal.LevelChange) int { return cmp.Compare(a.After-a.Before, b.After-b.Before) })
	return fmt.Sprintf("%s would be %s in %s of rows instead of %s", c.Variable, gained.Level, words.Percent(gained.After), words.Percent(gained.Before))
}

func listEdges(edges []dag.Edge) string {
	var named []string
	for _, edge := range edges[:min(len(edges), mostNamed)] {
		named = append(named, edge.From+map[bool]string{false: " → ", true: " ↔ "}[edge.Kind == dag.Bidirected]+edge.To)
	}
	if rest := len(edges) - len(named); rest > 0 {
		named = append(named, fmt.Sprint(rest, " more"))
	}
	return words.And(named, strings.Clone)
}

// Assumptions are what the findings take for granted, in plain sentences.
func (r *Report) Assumptions() []string {
	sentences := []string{"The graph that was given holds every direct cause, and points the right way."}
	if r.found != nil {
		sentences[0] = "The graph was inferred from the data alone, on the view that effects are smooth and nothing feeds back. Compare it with what you know."
	}
	if undecided := r.graph.Undecided(); len(undecided) > 0 {
		sentences = append(sentences, "Each undecided edge runs along its best guess: "+listEdges(undecided)+". If one is reversed, the numbers around it change.")
	}
	hidden := slices.DeleteFunc(r.Model.Graph().Edges(), func(edge dag.Edge) bool { return edge.Kind != dag.Bidirected })
	if len(hidden) == 0 {
		sentences = append(sentences, "Nothing outside the graph affects two of its variables. No check can rule that out.")
	} else {
		sentences = append(sentences, "The only hidden common causes are those marked: "+listEdges(hidden)+".")
	}
	if r.whatIf != nil && len(r.whatIf.Identification.Assumptions) > 0 {
		sentences = append(sentences, r.whatIf.Identification.Assumptions[1:]...) // The first is the graph.
	}
	return sentences
}
