package dag

import (
	"fmt"
	"slices"
	"strings"
)

// A Route is a way from observed data to a causal effect.
type Route string

// The routes, in the order that [Graph.Identify] tries them.
const (
	NoEffect      Route = "no causal path"
	NoConfounding Route = "no confounding"
	BackDoor      Route = "back door"
	FrontDoor     Route = "front door"
	Instrumental  Route = "instrument"
	// DoCalculus is any other identified effect: a product of the model's
	// conditional distributions, as for treatments given one after another.
	DoCalculus Route = "do-calculus"
)

// An Identification says how to estimate an effect, and on what that rests.
type Identification struct {
	Route Route
	// Adjust holds the variables to condition on. Under NoConfounding they only add precision.
	Adjust []string
	// Mediators are those of the FrontDoor route, in causal order.
	Mediators []string
	// Instruments are those of the Instrumental route, valid together given Adjust.
	Instruments []string
	// Assumptions are sentences for a person.
	Assumptions []string
}

// String names the route and its variables.
func (id Identification) String() string {
	text := string(id.Route)
	if through := slices.Concat(id.Mediators, id.Instruments); len(through) > 0 {
		text += " (" + strings.Join(quoteAll(through), ", ") + ")"
	}
	if len(id.Adjust) > 0 {
		text += ", adjusting for " + strings.Join(quoteAll(id.Adjust), ", ")
	}
	return text
}

// An UnidentifiedError says that the graph does not let data answer a question.
type UnidentifiedError struct {
	// Path mixes into the effect, and no measured variable closes it.
	Path    Path
	message string
}

func (e *UnidentifiedError) Error() string { return e.message }

// Identify returns the route to the effect of the treatments on the outcome,
// or an [*UnidentifiedError]. It refuses a graph with undecided edges.
func (g *Graph) Identify(treatments []string, outcome string) (Identification, error) {
	q, err := g.ask(treatments, []string{outcome})
	if err != nil {
		return Identification{}, err
	}
	x, y := q.list(q.treatments), q.list(q.outcomes)
	if q.causal.empty() {
		return Identification{Route: NoEffect, Assumptions: []string{
			fmt.Sprintf("The graph is right that no chain of causes leads from %s to %s.", x, y),
		}}, nil
	}
	adjust, open := q.adjustmentSet()
	if open == nil {
		return q.byAdjustment(x, y, adjust), nil
	}
	if mediators, given := q.frontDoor(); !mediators.empty() {
		return q.byFrontDoor(x, y, mediators, given), nil
	}
	if len(q.treatments.members()) == 1 {
		if instruments, given := q.jointInstruments(); !instruments.empty() {
			return q.byInstrument(x, y, instruments, given), nil
		}
	}
	hedge := q.hedge()
	if hedge == nil {
		return Identification{Route: DoCalculus, Assumptions: []string{
			fmt.Sprintf("The graph lacks no edge and no hidden cause among %s and its causes.", y),
			fmt.Sprintf("The values asked of %s occur whatever the values of their causes.", x),
		}}, nil
	}
	if !slices.Contains(open.Arrows, "<->") {
		open = hedge
	}
	return Identification{}, q.refuse("from these data", *open)
}

func (q question) byAdjustment(x, y string, adjust set) Identification {
	id := Identification{Route: BackDoor, Adjust: q.named(adjust.members())}
	if q.checkAdjustment(q.newSet()) == nil {
		id.Route = NoConfounding
		id.Assumptions = []string{fmt.Sprintf("Nothing, measured or hidden, causes both %s and %s.", x, y)}
		return id
	}
	id.Assumptions = []string{
		fmt.Sprintf("At equal %s, no common cause of %s and %s is left.", q.list(adjust), x, y),
		fmt.Sprintf("The compared values of %s occur at all values of %s.", x, q.list(adjust)),
	}
	return id
}

func (q question) byFrontDoor(x, y string, mediators, given set) Identification {
	m := q.list(mediators)
	return Identification{
		Route: FrontDoor, Mediators: q.inOrder(mediators), Adjust: q.named(given.members()),
		Assumptions: []string{
			fmt.Sprintf("The whole effect of %s on %s passes through %s.", x, y, m),
			fmt.Sprintf("Nothing%s causes both %s and %s.", q.besides(given), x, m),
			fmt.Sprintf("Nothing%s causes both %s and %s.", q.besides(given.union(q.treatments)), m, y),
		},
	}
}

func (q question) byInstrument(x, y string, instruments, given set) Identification {
	z := q.list(instruments)
	return Identification{
		Route: Instrumental, Instruments: q.named(instruments.members()), Adjust: q.named(given.members()),
		Assumptions: []string{
			fmt.Sprintf("The value of %s depends on %s.", x, z),
			fmt.Sprintf("No path from %s to %s avoids %s.", z, y, q.list(given.union(q.treatments))),
			fmt.Sprintf("Nothing%s causes both %s and %s.", q.besides(given), z, y),
			fmt.Sprintf("What is hidden moves %s through one noise, and does not reorder rows as %s changes.", y, x),
		},
	}
}

func (q question) besides(s set) string {
	if s.empty() {
		return ""
	}
	return " besides " + q.list(s)
}

func (q question) refuse(how string, open Path) error {
	x, y := quote(open.Nodes[0]), q.list(q.outcomes)
	message := fmt.Sprintf("the effect of %s on %s cannot be identified %s: the path %s stays open",
		q.list(q.treatments), y, how, open)
	if i := slices.Index(open.Arrows, "<->"); i >= 0 {
		message += fmt.Sprintf(". It would help to measure the hidden cause of %s and %s; or a variable that moves %s "+
			"and nothing else (an instrument); or one that carries its whole effect, free of the hidden cause (a front door); "+
			"or to set %s in an experiment", quote(open.Nodes[i]), quote(open.Nodes[i+1]), x, x)
	} else {
		message += ". One treatment affects a confounder of another, so intervene on a fitted model instead"
	}
	return &UnidentifiedError{open, message}
}
