package agent

import "uix.su/teamboard/api"

// promptAnswer is the end of a turn.
type promptAnswer struct {
	StopReason string `json:"stopReason"`
	Usage      tokens `json:"usage"`
}

type tokens struct {
	Input       int64 `json:"inputTokens"`
	Output      int64 `json:"outputTokens"`
	Thought     int64 `json:"thoughtTokens"`
	CachedRead  int64 `json:"cachedReadTokens"`
	CachedWrite int64 `json:"cachedWriteTokens"`
}

// A program's figures are held to these, since the tracker refuses a transcript whose cost is higher or whose count has overflowed.
const (
	maxCostUSD = 1_000_000
	maxTokens  = 1 << 53
)

// meter turns a session's figures into those of one run.
type meter struct {
	usage api.Usage
	// total is the session's cost as the agent last gave it.
	total float64
	// input and output are its tokens so far, for an agent that gives totals.
	input, output int64
}

func (m *meter) addTokens(t tokens, areTotals bool) {
	input, output := t.Input+t.CachedRead+t.CachedWrite, t.Output+t.Thought
	if areTotals {
		input, output, m.input, m.output = input-m.input, output-m.output, max(input, m.input), max(output, m.output)
	}
	m.usage.InputTokens += min(max(0, input), maxTokens-m.usage.InputTokens)
	m.usage.OutputTokens += min(max(0, output), maxTokens-m.usage.OutputTokens)
}

// setTotal takes the session's running cost. A fall means that the agent has
// begun to count afresh, as some do on resume.
func (m *meter) setTotal(total float64) {
	if total < 0 {
		return
	}
	if total < m.total {
		m.total = 0
	}
	cost := total - m.total
	if m.usage.CostUSD != nil {
		cost += *m.usage.CostUSD
	}
	m.usage.CostUSD, m.total = new(min(cost, maxCostUSD)), total
}

// reportUsage changes the meter and reports the run's new total.
func (s *Session) reportUsage(change func(*meter)) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.mu.Lock()
	before := s.meter.usage
	change(&s.meter)
	usage := s.meter.usage
	s.mu.Unlock()
	if usage != before && s.config.OnUsage != nil {
		s.config.OnUsage(usage)
	}
}
