package dag

import (
	"errors"
	"fmt"
	"strings"
)

// A question asks for the effect of treatments on outcomes, in a graph without latent nodes.
type question struct {
	*Graph
	treatments, outcomes set
	// causal holds the nodes, after the first, of the directed paths from treatments to outcomes.
	causal set
}

func (g *Graph) ask(treatments, outcomes []string) (question, error) {
	sets, err := g.disjoint(treatments, outcomes)
	if err != nil {
		return question{}, err
	}
	if len(treatments) == 0 {
		return question{}, errors.New("no treatment is named")
	}
	if latent := sets[0].union(sets[1]).intersect(g.latent); !latent.empty() {
		return question{}, fmt.Errorf("%s is latent; ask about measured variables", g.list(latent))
	}
	if err := g.RequireDecided(); err != nil {
		return question{}, err
	}
	if g, err = g.Observed(); err != nil {
		return question{}, err
	}
	return g.question(g.setOf(treatments), g.setOf(outcomes)), nil
}

func (g *Graph) question(treatments, outcomes set) question {
	causal := reach(treatments, g.children, nil).intersect(reach(outcomes, g.parents, treatments))
	return question{g, treatments, outcomes, causal.minus(treatments)}
}

// RequireDecided returns an error that names the undecided edges, if there are any.
func (g *Graph) RequireDecided() error {
	undecided := g.Undecided()
	if len(undecided) == 0 {
		return nil
	}
	var names []string
	for _, e := range undecided {
		names = append(names, e.String())
	}
	return fmt.Errorf("the graph leaves the direction of %s undecided; orient each with ->", strings.Join(names, "; "))
}

// backDoors returns the graph in which only non-causal paths join treatments and outcomes.
func (q question) backDoors() view { return q.cut(q.treatments, q.causal) }

// forbidden returns the nodes that carry the effect, or follow from one that does.
func (q question) forbidden() set { return reach(q.causal, q.children, q.treatments) }

// adjustmentSet returns the valid set nearest to the outcomes or, if none is
// valid, an open path from a treatment.
func (q question) adjustmentSet() (set, *Path) {
	adjust, open := q.backDoors().nearestSeparator(q.outcomes, q.treatments, q.forbidden())
	if open != nil {
		_, open = q.backDoors().nearestSeparator(q.treatments, q.outcomes, q.forbidden())
	}
	return adjust, open
}

// AdjustmentSet returns variables to adjust for, or an [*UnidentifiedError] if
// no set will do. It takes the causes of the outcome and leaves those of the
// treatment alone, which without hidden causes gives the least variance.
func (g *Graph) AdjustmentSet(treatments []string, outcome string) ([]string, error) {
	q, err := g.ask(treatments, []string{outcome})
	if err != nil {
		return nil, err
	}
	adjust, open := q.adjustmentSet()
	if open != nil {
		return nil, q.refuse("by adjustment", *open)
	}
	return q.named(adjust.members()), nil
}

// CheckAdjustment returns nil if adjusting for the variables gives the effect
// of the treatments on the outcome, and otherwise says why not.
func (g *Graph) CheckAdjustment(treatments []string, outcome string, adjust []string) error {
	q, err := g.ask(treatments, []string{outcome})
	if err != nil {
		return err
	}
	sets, err := q.disjoint(treatments, []string{outcome}, adjust)
	if err != nil {
		return err
	}
	return q.checkAdjustment(sets[2])
}

func (q question) checkAdjustment(adjust set) error {
	if bad := adjust.intersect(q.forbidden()); !bad.empty() {
		return fmt.Errorf("do not adjust for %s: it lies on, or follows from, a path that carries the effect", q.list(bad))
	}
	if open := q.backDoors().walk(q.treatments, adjust, nil).pathTo(q.outcomes); open != nil {
		return fmt.Errorf("the adjustment leaves the non-causal path %s open", open)
	}
	return nil
}

// list words a set for a message.
func (g *Graph) list(s set) string {
	const longest = 12
	names := quoteAll(g.named(s.members()))
	if len(names) > longest {
		names = append(names[:longest-1], fmt.Sprintf("%d more", len(names)-longest+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
