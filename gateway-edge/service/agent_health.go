package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	figuresHoursDefault = 24
	figuresPointsMax    = 30 // Unless the caller chooses the step.
	latestUsageMax      = 20
)

// hourSpan is some clock hours since 1970, without the last.
type hourSpan struct{ from, to int64 }

func lastHours(hours int32, now time.Time) (hourSpan, error) {
	if hours < 0 || hours > health.FiguresHoursMax {
		return hourSpan{}, refusal.New(refusal.ErrInvalid, "hours is %d; it must be from 1 to %d", hours, health.FiguresHoursMax)
	}
	to := now.UnixMilli()/time.Hour.Milliseconds() + 1
	return hourSpan{to - int64(cmp.Or(hours, figuresHoursDefault)), to}, nil
}

func (span hourSpan) sum(f projections.AgentFigures) *holdfastv1.TurnFigures {
	var (
		hours    []*journalv1.AgentHour
		failures []*holdfastv1.FailureCount
	)
	for hour := span.from; hour < span.to; hour++ {
		if failures = append(failures, f.Failures[hour]...); f.Hours[hour] != nil {
			hours = append(hours, f.Hours[hour])
		}
	}
	figures := health.Figures(hours, failures)
	figures.From = projections.Timestamp(span.from * time.Hour.Milliseconds())
	return figures
}

func (span hourSpan) healthOf(agent *holdfastv1.Agent, f projections.AgentFigures) *holdfastv1.AgentHealth {
	return &holdfastv1.AgentHealth{AgentId: agent.Id, Name: agent.Name, ConnectorId: agent.ConnectorId, AiAccountProblem: f.AIAccountProblem, Totals: span.sum(f)}
}

// ListAgentHealth gives the totals of the agents on the Gateways that a member manages.
func (s *Service) ListAgentHealth(ctx context.Context, by Member, request *holdfastv1.ListAgentHealthRequest) (*holdfastv1.ListAgentHealthResponse, error) {
	now := time.Now()
	span, err := lastHours(request.Hours, now)
	if err != nil {
		return nil, err
	}
	agents, next, err := page(ctx, s, request, (*holdfastv1.Agent).GetId, func(after string, limit int) ([]*holdfastv1.Agent, error) {
		return s.model.ManagedAgents(by.OrganizationID, request.ConnectorId, by.onlyOwnerID(), after, limit)
	})
	response := &holdfastv1.ListAgentHealthResponse{NextPageToken: next}
	for _, agent := range agents {
		figures, err := s.model.AgentFigures(agent.Id, span.from, now)
		if err != nil {
			return nil, err
		}
		response.Agents = append(response.Agents, span.healthOf(agent, figures))
	}
	return response, err
}

// GetAgentHealth gives one agent's figures over time.
func (s *Service) GetAgentHealth(ctx context.Context, by Member, request *holdfastv1.GetAgentHealthRequest) (*holdfastv1.GetAgentHealthResponse, error) {
	now := time.Now()
	span, err := lastHours(request.Hours, now)
	if err != nil {
		return nil, err
	}
	if request.StepHours < 0 {
		return nil, refusal.New(refusal.ErrInvalid, "stepHours is %d; it must be 1 or more", request.StepHours)
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	agent, err := s.agent(ctx, by, request.AgentId)
	if err != nil {
		return nil, err
	} else if only := by.onlyOwnerID(); only != "" && only != agent.OwnerId {
		return nil, connector.ErrNoAgent
	}
	figures, figuresErr := s.model.AgentFigures(agent.Id, span.from, now)
	usage, err := s.model.LatestUsage(agent.Id, now, latestUsageMax)

	step := cmp.Or(int64(request.StepHours), (span.to-span.from+figuresPointsMax-1)/figuresPointsMax)
	response := &holdfastv1.GetAgentHealthResponse{Agent: span.healthOf(agent, figures), StepHours: int32(step), LatestUsage: usage}
	for to := span.to; to > span.from; to -= step {
		response.Points = append(response.Points, hourSpan{max(to-step, span.from), to}.sum(figures))
	}
	slices.Reverse(response.Points)
	return response, cmp.Or(figuresErr, err)
}
