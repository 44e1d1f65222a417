package dag

// FrontDoor returns mediators that satisfy the front-door criterion within
// each level of the given variables, or no mediators if it finds none.
func (g *Graph) FrontDoor(treatments []string, outcome string) (mediators, given []string, err error) {
	q, err := g.ask(treatments, []string{outcome})
	if err != nil {
		return nil, nil, err
	}
	m, c := q.frontDoor()
	return q.inOrder(m), q.named(c.members()), nil
}

// frontDoor conditions on every ancestor that the treatments do not affect or,
// failing that, on those that are also independent of them.
func (q question) frontDoor() (mediators, given set) {
	before := reach(q.outcomes, q.parents, nil).minus(reach(q.treatments, q.children, nil)).minus(q.outcomes)
	unrelated := before.minus(q.view().walk(q.treatments, q.newSet(), nil).reached)
	for _, given := range []set{before, unrelated} {
		mediators = q.mediators(q.causal.minus(q.outcomes), given)
		if mediators.empty() {
			continue
		}
		for _, v := range mediators.members() {
			if fewer := q.mediators(mediators.minus(q.newSet(v)), given); !fewer.empty() {
				mediators = fewer
			}
		}
		return mediators, q.relevant(given, mediators)
	}
	return q.newSet(), q.newSet()
}

// relevant keeps the given variables that the mediators need, and those that
// add precision as direct causes of a mediator or an outcome.
func (q question) relevant(given, mediators set) set {
	for _, v := range given.members() {
		fewer := given.minus(q.newSet(v))
		direct := q.newSet(q.children[v]...).meets(mediators.union(q.outcomes))
		if !direct && mediators.minus(q.mediators(mediators, fewer)).empty() {
			given = fewer
		}
	}
	return given
}

// mediators returns the largest front-door set among the candidates, which may be empty.
// Dropping a candidate only opens paths, so one that fails once is in no such set.
func (q question) mediators(candidates, given set) set {
	candidates = candidates.minus(q.cutOut(q.treatments).walk(q.treatments, given, nil).reached)
	for {
		confounded := q.cutOut(candidates).walk(q.outcomes, given.union(q.treatments), nil).reached
		if !candidates.meets(confounded) {
			break
		}
		candidates = candidates.minus(confounded)
	}
	if reach(q.treatments, q.children, candidates).meets(q.outcomes) {
		return q.newSet()
	}
	return candidates
}
