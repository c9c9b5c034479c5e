package exchange

import (
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/exchange/format"
)

// openCircles chooses the parents that cannot be kept, and has the graph drop the dependencies that close a cycle.
func (p *plan) openCircles() {
	p.byRef, p.depths = map[string]*format.Record{}, map[string]int{}
	p.closedAbove = map[string]string{}
	p.orphans, p.untangled = map[string]words.Phrase{}, map[[2]string]bool{}
	for i, r := range p.file.Records {
		if ref := p.fresh[r.Ref]; ref != "" {
			p.byRef[ref] = &p.file.Records[i]
		}
	}
	for _, r := range p.file.Records {
		if fresh := p.byRef[p.fresh[r.Ref]]; fresh != nil {
			p.depth(fresh)
		}
	}
	p.graph.Untangled = func(ref, dependency string, parked bool) {
		p.untangled[[2]string{ref, dependency}] = true
		if other := p.byRef[dependency]; other != nil {
			dependency = other.Title
		}
		p.warnings.Warn(p.byRef[ref].Row, words.New("import.circle", "value", format.Short(dependency)))
		if parked {
			p.warnings.Warn(p.byRef[ref].Row, words.New("import.parked"))
		}
	}
}

// depth returns a record's level, counted from 1. It is 0 while the record's own ancestors are being followed.
func (p *plan) depth(r *format.Record) int {
	if level, seen := p.depths[r.Ref]; seen {
		return level
	}
	p.depths[r.Ref] = 0
	above, closed := 0, ""
	if parent := p.byRef[p.fresh[r.Parent]]; parent != nil {
		if above = p.depth(parent); above == 0 {
			p.orphans[r.Ref] = words.New("import.parents_circle")
		}
		closed = p.closedAbove[parent.Ref]
	} else if stored := p.existing[r.Parent]; stored != nil {
		if above = len(stored.Ancestors) + 1; stored.Status().Closed() {
			closed = stored.Key
		}
	}
	switch {
	case closed != "" && !r.Status.Closed():
		above, p.orphans[r.Ref] = 0, words.New("import.closed_parent", "value", closed)
	case above >= api.MaxTaskDepth:
		above, p.orphans[r.Ref] = 0, words.New("import.too_deep", "limit", api.MaxTaskDepth)
	default:
		p.closedAbove[r.Ref] = closed
	}
	p.depths[r.Ref] = above + 1
	return above + 1
}

// keptLinks returns the record without the links that were dropped here, as the preview shows it.
func (p *plan) keptLinks(r format.Record) format.Record {
	if _, orphaned := p.orphans[r.Ref]; orphaned {
		r.Parent = ""
	}
	r.DependsOn = slices.DeleteFunc(slices.Clone(r.DependsOn), func(name string) bool {
		return p.untangled[[2]string{p.fresh[r.Ref], p.resolve(name)}]
	})
	return r
}
