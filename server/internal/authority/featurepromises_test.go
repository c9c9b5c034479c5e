package authority_test

import (
	"fmt"
	"slices"

	"uix.su/teamboard/api"
)

// A part of a feature may be done with no person's approval. Its feature then owes that, and these checks follow the debt.

// featureAbove is the outermost open feature that a task is a part of, or nil.
func (w *watcher) featureAbove(t *watched, wasOpen func(*watched) bool) *watched {
	for _, above := range slices.Backward(w.lineage(t)[1:]) {
		if above.Feature && t.Command == nil && (above.Status != api.StatusDone || wasOpen(above)) {
			return above
		}
	}
	return nil
}

// passToFeature lets a part be done unapproved, unless a person asked for its approval inside the feature.
func (w *watcher) passToFeature(t *watched, before map[string]api.Task) bool {
	feature := w.featureAbove(t, func(a *watched) bool { return before[a.Key].Key != "" && before[a.Key].Status != api.StatusDone })
	if feature == nil || t.Gated {
		return false
	}
	lineage := w.lineage(t)
	if requiredBy(lineage[:slices.Index(lineage, feature)], 0) > 0 {
		return false
	}
	t.owedBy, feature.indebted = feature, true
	return true
}

// settleDebts follows the owner's word: an approval of the feature as a whole, or a policy that asks for none.
func (w *watcher) settleDebts(s step) {
	for _, t := range w.tasks {
		if t.owedBy == nil {
			continue
		}
		if s.operation == "task.review" && s.input["task"] == t.owedBy.Key {
			t.owedBy, t.earned = nil, true
		} else if w.lastRequired(t) == 0 {
			t.owedBy = nil
		}
	}
}

// Unapproved work stays inside its feature until a person has approved that, and nothing outside builds on it meanwhile.
func (w *watcher) checkDebts(s step) error {
	for _, key := range w.keys {
		t := w.tasks[key]
		if feature := t.owedBy; feature != nil && (feature.Status == api.StatusDone || !feature.Feature || !slices.Contains(w.lineage(t), feature)) {
			return fmt.Errorf("%s got out of the feature %s unapproved, after %s by %s", t.Key, feature.Key, s.operation, s.by)
		}
		if t.Status != api.StatusTodo || len(t.WaitingFor) > 0 {
			continue
		}
		for _, dependency := range t.DependsOn {
			if feature := w.tasks[dependency].owedBy; feature != nil && (t.Command != nil || !slices.Contains(w.lineage(t), feature)) {
				return fmt.Errorf("%s is ready to build on %s, of the unapproved feature %s", t.Key, dependency, feature.Key)
			}
		}
	}
	return nil
}
