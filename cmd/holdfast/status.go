package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"connectrpc.com/connect"
	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/fleet"
	"github.com/holdfast-chat/holdfast/actors/health"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type healthCommands struct {
	Status    statusCommand    `cmd:"" help:"Show how the Gateways and their agents are doing."`
	Incidents incidentsCommand `cmd:"" help:"List and acknowledge the Gateways' outages."`
	Alerts    alertsCommand    `cmd:"" help:"List and dismiss alerts."`
	Webhook   webhookCommand   `cmd:"" help:"Have alerts and recoveries sent to a URL."`
}

type statusCommand struct {
	Gateways statusGatewaysCommand `cmd:"" default:"withargs" help:"Show each Gateway's state, uptime, load and queue, and the alerts."`
	Agents   statusAgentsCommand   `cmd:"" help:"Show each agent's answer time, failures and cost."`
	Repair   statusRepairCommand   `cmd:"" help:"Print a prompt that asks a Gateway's agent to mend it."`
}

type statusGatewaysCommand struct {
	Check bool `help:"Fail if a Gateway is offline."`
	listFlags
}

func (c *statusGatewaysCommand) Run(ctx context.Context, console *console) error {
	var (
		notes   []string
		offline int
	)
	err := c.list(ctx, console, func(s *session) (listing, error) {
		gateways, err := s.gatewayHealth(ctx)
		if err != nil {
			return listing{}, err
		}
		sortByName(gateways, (*holdfastv1.GatewayHealth).GetName)
		found := listing{
			answer:  &holdfastv1.ListGatewaysResponse{Gateways: gateways},
			heading: []string{"GATEWAY", "STATE", "LAST HEARD", "UPTIME", "VERSION", "LOAD", "QUEUE"},
			ifEmpty: "No Gateways yet. Add one with `holdfast gateways add NAME`.",
		}
		for _, g := range gateways {
			found.add(g.GetName(), describeState(g), timeAgo(g.GetLastSignalAt()), describeUptime(g.GetUptime()), fleet.VersionOf(g.GetVersions()), describeLoad(g.GetLoad()), describeQueue(g))
			if g.GetRepair() != nil {
				notes = append(notes, fmt.Sprintf("%s: %s See `holdfast status repair %s`.", g.GetName(), g.GetRepair().GetSummary(), shellWord(g.GetName())))
			}
			if g.GetState() == health.Offline {
				offline++
			}
		}
		alerts, err := s.alerts(ctx)
		for _, alert := range alerts {
			notes = append(notes, "Alert: "+alert.GetSummary())
		}
		if connect.CodeOf(err) == connect.CodePermissionDenied {
			return found, nil // A Member has Gateways, but no alerts.
		}
		return found, err
	})
	if err == nil && !c.JSON && len(notes) > 0 {
		err = console.print("\n%s", strings.Join(notes, "\n"))
	}
	if err == nil && c.Check && offline > 0 {
		err = errors.New(counted(offline, "Gateway is", "Gateways are") + " offline")
	}
	return err
}

func (s *session) gatewayHealth(ctx context.Context) ([]*holdfastv1.GatewayHealth, error) {
	return everyPage(ctx, s.Health.ListGateways, (*holdfastv1.ListGatewaysResponse).GetGateways, func(token string) *holdfastv1.ListGatewaysRequest {
		return &holdfastv1.ListGatewaysRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token, WithUptime: true}
	})
}

func describeState(g *holdfastv1.GatewayHealth) string {
	return marks(mark{true, enumWord(g.GetState())}, mark{g.GetRecoveryPending(), "recovering"},
		mark{g.GetOpenIncident().GetAcknowledgedById() != "", "acknowledged"},
		mark{g.GetConnectorState() == holdfastv1.ConnectorState_CONNECTOR_STATE_UNPAIRED, "unpaired"})
}

func timeAgo(at *timestamppb.Timestamp) string {
	if at == nil {
		return ""
	}
	return humanize.Time(at.AsTime())
}

func describeUptime(uptime *holdfastv1.Uptime) string {
	if uptime == nil {
		return ""
	}
	return fmt.Sprintf("%.2f%%", math.Floor(uptime.GetShare()*1e4)/100) // Down, so that 100% means no outage.
}

func describeLoad(load *holdfastv1.MachineLoad) string {
	if load == nil {
		return ""
	}
	return marks(mark{true, fmt.Sprintf("CPU %d%%, memory %d%%", load.GetCpuPercent(), load.GetMemoryPercent())},
		mark{load.DiskFreePercent != nil, fmt.Sprintf("disk %d%% free", load.GetDiskFreePercent())}, mark{load.GetHeavy(), "heavy"})
}

func describeQueue(g *holdfastv1.GatewayHealth) string {
	return marks(mark{true, strconv.Itoa(int(g.GetQueueDepth()))}, mark{g.GetOldestWaiting() != nil, "oldest " + timeAgo(g.GetOldestWaiting().GetSince())})
}

type statusAgentsCommand struct {
	Hours int32 `default:"24" help:"How many clock hours to cover, up to 720."`
	listFlags
}

func (c *statusAgentsCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		agents, agentsErr := everyPage(ctx, s.Health.ListAgentHealth, (*holdfastv1.ListAgentHealthResponse).GetAgents, func(token string) *holdfastv1.ListAgentHealthRequest {
			return &holdfastv1.ListAgentHealthRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token, Hours: c.Hours}
		})
		gateways, err := s.gateways(ctx)
		gatewayNames := names{}
		for _, gateway := range gateways {
			gatewayNames[gateway.GetId()] = gateway.GetName()
		}
		sortByName(agents, (*holdfastv1.AgentHealth).GetName)
		found := listing{
			answer:  &holdfastv1.ListAgentHealthResponse{Agents: agents},
			heading: []string{"AGENT", "GATEWAY", "ANSWERED", "MEDIAN", "95%", "TOKENS", "COST", "FAILED"},
			ifEmpty: "None of your Gateways has announced an agent.",
		}
		for _, agent := range agents {
			totals, usage := agent.GetTotals(), agent.GetTotals().GetUsage()
			seconds := func(value float64) string { return marks(mark{totals.GetAnswered() > 0, fmt.Sprintf("%.1f s", value)}) }
			tokens := usage.GetInputTokens() + usage.GetOutputTokens() + usage.GetCacheReadTokens() + usage.GetCacheWriteTokens()
			found.add(agent.GetName(), gatewayNames.of(agent.GetConnectorId()), humanize.Comma(int64(totals.GetAnswered())),
				seconds(totals.GetAnswerSecondsMedian()), seconds(totals.GetAnswerSecondsP95()), marks(mark{usage != nil, humanize.Comma(tokens)}),
				marks(mark{usage != nil && usage.CostUsd != nil, fmt.Sprintf("$%.4f", usage.GetCostUsd())}), describeFailures(agent))
		}
		return found, cmp.Or(agentsErr, err)
	})
}

func describeFailures(agent *holdfastv1.AgentHealth) string {
	var causes []mark
	for _, failure := range agent.GetTotals().GetFailures() {
		word := strings.TrimPrefix(failure.GetReason().String(), "FAILURE_REASON_")
		if failure.GetCause() != 0 {
			word = strings.TrimPrefix(failure.GetCause().String(), "FAILURE_CAUSE_")
		}
		causes = append(causes, mark{true, fmt.Sprint(failure.GetCount(), " ", strings.ToLower(word))})
	}
	return cmp.Or(marks(append(causes, mark{agent.GetAiAccountProblem(), "check its AI account"})...), "0")
}

type statusRepairCommand struct {
	Gateway string `arg:"" help:"The Gateway's name or id."`
	sessionFlags
}

func (c *statusRepairCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.gatewayID(ctx, c.Gateway)
		if err != nil {
			return err
		}
		gateways, err := s.gatewayHealth(ctx)
		if i := slices.IndexFunc(gateways, func(g *holdfastv1.GatewayHealth) bool { return g.GetConnectorId() == id && g.GetRepair() != nil }); i >= 0 {
			return console.print("%s", gateways[i].GetRepair().GetText())
		} else if err == nil {
			console.note("Nothing is known to be wrong with this Gateway.")
		}
		return err
	})
}
