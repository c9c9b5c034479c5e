package overview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/overview/overviewdb"
)

const defaultDays = 30

func insights(ctx context.Context, tx *call.Tx, in api.BoardInsightsInput) (out api.Insights, err error) {
	projects, err := scope(tx, "", in.Project)
	if err != nil {
		return out, err
	}
	starts := dayStarts(tx.Now().In(tx.Pipeline.Settings.Timezone), cmp.Or(in.Days, defaultDays))
	outcomes, err := overviewdb.New(tx).InsightOutcomes(ctx, starts, projects)
	if err != nil {
		return out, err
	}
	runs, err := overviewdb.New(tx).InsightRuns(ctx, starts, projects)
	if err != nil {
		return out, err
	}

	for _, start := range starts {
		out.Days = append(out.Days, api.DayFigures{Day: start.Format(time.DateOnly)})
	}
	members := map[string]*api.Figures{}
	models := map[model]*api.Figures{}
	figures := func(day int, member string, m model) *api.Figures {
		switch {
		case m.program != "":
			models[m] = cmp.Or(models[m], &api.Figures{})
			return models[m]
		case day > 0:
			return &out.Days[day-1].Figures
		case member == "":
			return &out.Total
		}
		members[member] = cmp.Or(members[member], &api.Figures{})
		return members[member]
	}
	for _, row := range outcomes {
		f := figures(row.Day, row.Member, model{row.Program, row.Model})
		f.Done, f.Rejected, f.CycleSeconds = row.Done, row.Rejected, row.CycleSeconds
	}
	for _, row := range runs {
		f := figures(row.Day, row.Member, model{row.Program, row.Model})
		f.Runs, f.Submitted, f.InputTokens, f.OutputTokens, f.CostUSD = row.Runs, row.Submitted, row.InputTokens, row.OutputTokens, row.CostUsd
	}
	out.Members = []api.MemberFigures{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		out.Members = append(out.Members, api.MemberFigures{Member: name, Figures: *members[name]})
	}
	delete(models, model{program: api.ProgramCommand})
	out.Models = []api.ModelFigures{}
	for _, m := range slices.SortedFunc(maps.Keys(models), model.compare) {
		out.Models = append(out.Models, api.ModelFigures{Program: m.program, Model: m.name, Figures: *models[m]})
	}
	return out, nil
}

// model keeps programs apart, since each has its own names for models and its own way to spend.
type model struct{ program, name string }

func (m model) compare(other model) int {
	return cmp.Or(cmp.Compare(m.program, other.program), cmp.Compare(m.name, other.name))
}

// dayStarts lists the midnights of the last days. PostgreSQL gets these rather
// than the zone, which for the host's own has no name that it knows.
func dayStarts(now time.Time, days int) []time.Time {
	starts := make([]time.Time, days)
	for i := range starts {
		noon := time.Date(now.Year(), now.Month(), now.Day()-(days-1-i), 12, 0, 0, 0, now.Location())
		starts[i] = time.Date(noon.Year(), noon.Month(), noon.Day(), 0, 0, 0, 0, now.Location())
		if starts[i].Day() != noon.Day() {
			starts[i], _ = noon.ZoneBounds() // summer time skipped this midnight
		}
	}
	return starts
}
