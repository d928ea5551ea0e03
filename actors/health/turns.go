package health

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// An agent is not answering once FailuresMin of its turns have failed within FailureWindow.
	FailuresMin   = 2
	FailureWindow = time.Hour
	// FiguresHoursMax is how far back an agent's figures go.
	FiguresHoursMax = 30 * 24

	// With four steps to each doubling, the middle of a step is within 10% of all that is in it.
	stepsPerDoubling = 4
)

// AIAccount is the cause of a failure that only the owner of the agent's AI account can mend.
const AIAccount = holdfastv1.FailureCause_FAILURE_CAUSE_AI_ACCOUNT

// Blames reports whether a failure counts towards an agent's not answering.
func Blames(reason holdfastv1.FailureReason, cause holdfastv1.FailureCause, whileAway bool) bool {
	return reason != delivery.Undeliverable && cause != AIAccount && !whileAway
}

// AddAnswer counts a turn that was answered.
func AddAnswer(hour *journalv1.AgentHour, askedMs, answeredMs int64) {
	if hour.Answers == nil {
		hour.Answers = map[int32]int32{}
	}
	tookMs := max(answeredMs-askedMs, 1)
	hour.Answers[int32(math.Log2(float64(tookMs))*stepsPerDoubling)]++
	hour.LongestMs, hour.LastAnswerMs = max(hour.LongestMs, tookMs), max(hour.LastAnswerMs, answeredMs)
}

// AddUsage counts what models were used for.
func AddUsage(hour *journalv1.AgentHour, usage *holdfastv1.Usage) {
	if usage == nil {
		return
	}
	if hour.Usage == nil {
		hour.Usage = &holdfastv1.Usage{}
	}
	sum := hour.Usage
	sum.InputTokens += usage.InputTokens
	sum.OutputTokens += usage.OutputTokens
	sum.CacheReadTokens += usage.CacheReadTokens
	sum.CacheWriteTokens += usage.CacheWriteTokens
	if usage.CostUsd != nil {
		sum.CostUsd = new(sum.GetCostUsd() + *usage.CostUsd)
	}
}

// Figures sums up some hours' answers and usage, and the failures in them.
func Figures(hours []*journalv1.AgentHour, failures []*holdfastv1.FailureCount) *holdfastv1.TurnFigures {
	figures, sum := &holdfastv1.TurnFigures{}, &journalv1.AgentHour{Answers: map[int32]int32{}}
	for _, hour := range hours {
		for step, count := range hour.Answers {
			sum.Answers[step] += count
			figures.Answered += count
		}
		sum.LongestMs = max(sum.LongestMs, hour.LongestMs)
		AddUsage(sum, hour.Usage)
	}
	figures.Usage, figures.AnswerSecondsMax = sum.Usage, float64(sum.LongestMs)/1000
	figures.AnswerSecondsMedian, figures.AnswerSecondsP95 = quantile(sum, figures.Answered, 0.5), quantile(sum, figures.Answered, 0.95)

	for _, failure := range failures {
		figures.Failed += failure.Count
		i := slices.IndexFunc(figures.Failures, func(f *holdfastv1.FailureCount) bool { return f.Reason == failure.Reason && f.Cause == failure.Cause })
		if i < 0 {
			i, figures.Failures = len(figures.Failures), append(figures.Failures, &holdfastv1.FailureCount{Reason: failure.Reason, Cause: failure.Cause})
		}
		figures.Failures[i].Count += failure.Count
	}
	slices.SortStableFunc(figures.Failures, func(a, b *holdfastv1.FailureCount) int { return int(b.Count - a.Count) })
	return figures
}

func quantile(hour *journalv1.AgentHour, answers int32, share float64) (seconds float64) {
	left := int32(math.Ceil(float64(answers) * share))
	for _, step := range slices.Sorted(maps.Keys(hour.Answers)) {
		if left -= hour.Answers[step]; left <= 0 {
			return min(math.Exp2((float64(step)+0.5)/stepsPerDoubling), float64(hour.LongestMs)) / 1000
		}
	}
	return 0
}
