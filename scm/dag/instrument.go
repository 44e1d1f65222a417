package dag

import "slices"

// An Instrument is a variable that, given some others, moves with the
// treatment and reaches the outcome only through it.
type Instrument struct {
	Name  string
	Given []string
}

// Instruments returns every variable that is an instrument given some of its
// own and the outcome's ancestors. Direct causes of the treatment come first.
func (g *Graph) Instruments(treatment, outcome string) ([]Instrument, error) {
	q, err := g.ask([]string{treatment}, []string{outcome})
	if err != nil {
		return nil, err
	}
	return q.instruments(), nil
}

func (q question) instruments() []Instrument {
	affected := reach(q.treatments.union(q.outcomes), q.children, nil)
	causes := q.newSet(q.parents[q.treatments.members()[0]]...).minus(affected)
	cut := q.cutOut(q.treatments)
	var found []Instrument
	for _, z := range slices.Concat(causes.members(), affected.union(causes).complement().members()) {
		given, open := cut.nearestSeparator(q.outcomes, q.newSet(z), affected)
		if open == nil && cut.walk(q.treatments, given, nil).reached[z] {
			found = append(found, Instrument{q.names[z], q.named(given.members())})
		}
	}
	return found
}

// jointInstruments returns the first instrument and each other that adds to it
// under the same conditioning set.
func (q question) jointInstruments() (instruments, given set) {
	found := q.instruments()
	if len(found) == 0 {
		return nil, nil
	}
	instruments, given = q.newSet(), q.setOf(found[0].Given)
	cut := q.cutOut(q.treatments)
	invalid := cut.walk(q.outcomes, given, nil).reached.union(given)
	for _, candidate := range found {
		z := q.index[candidate.Name]
		instruments[z] = !invalid[z] && cut.walk(q.treatments, given.union(instruments), nil).reached[z]
	}
	return instruments, given
}
