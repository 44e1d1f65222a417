package dag

// CheckDistribution returns nil if observed data determine the joint
// distribution of the outcomes when the treatments are set, whatever form the
// equations have, and otherwise an [*UnidentifiedError]. With no outcomes it
// asks about everything that the treatments affect.
func (g *Graph) CheckDistribution(treatments []string, outcomes ...string) error {
	if len(outcomes) == 0 {
		set := g.setOf(treatments)
		outcomes = g.inOrder(reach(set, g.children, nil).minus(set).minus(g.latent))
	}
	q, err := g.ask(treatments, outcomes)
	if err != nil {
		return err
	}
	if open := q.hedge(); open != nil {
		return q.refuse("from these data", *open)
	}
	return nil
}

// hedge runs the complete identification algorithm of Tian and Pearl. The
// effect factors over the blocks of the outcomes' ancestors once the treatments
// are removed. If one of those factors is out of reach, hedge returns a path to blame.
func (q question) hedge() *Path {
	needed := reach(q.outcomes, q.parents, q.treatments)
	for left := needed; !left.empty(); {
		block := reach(q.newSet(left.members()[0]), q.spouses, needed.complement())
		if stuck := q.shrinkTo(block).minus(block); !stuck.empty() {
			return q.hiddenPath(stuck.intersect(q.treatments), block, stuck.union(block))
		}
		left = left.minus(block)
	}
	return nil
}

// shrinkTo returns the smallest set around a block whose factor can be
// computed, by keeping in turn its ancestors and the nodes that <-> joins to it.
func (q question) shrinkTo(block set) set {
	outside := q.newSet()
	for {
		ancestors := reach(block, q.parents, outside)
		kept := reach(block, q.spouses, ancestors.complement())
		if kept.union(outside).complement().empty() {
			return kept
		}
		outside = kept.complement()
	}
}

// hiddenPath returns a shortest path of bidirected edges from a treatment to
// one of its effects in the block, or failing that to any of the block.
func (q question) hiddenPath(treatments, block, within set) *Path {
	none := make([][]int, len(q.names))
	found := view{q.Graph, none, none}.walk(treatments, within.minus(treatments), within)
	if path := found.pathTo(block.intersect(q.causal)); path != nil {
		return path
	}
	return found.pathTo(block)
}
