package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/holdfast-chat/holdfast/actors/fleet"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
)

type healthFlags struct {
	WarningAfter        time.Duration `default:"${warningAfter}" help:"Silence after which a Gateway shows Warning. The published plugin needs more than 25s."`
	OfflineAfter        time.Duration `default:"${offlineAfter}" help:"Silence after which it is Offline, and an incident opens."`
	AlertAfter          time.Duration `default:"${alertAfter}" help:"How long an incident is open before it raises an alert."`
	FleetPercent        int           `default:"${fleetPercent}" help:"Share of one version's Gateways that must go offline for a fleet notice."`
	FleetOrganizations  int           `default:"${fleetOrganizations}" help:"How many organizations they must belong to."`
	OpenClawFloor       string        `name:"openclaw-floor" default:"${openClawFloor}" help:"Oldest OpenClaw that gets no repair prompt with the published plugin."`
	ConnectorFloor      string        `placeholder:"VERSION" help:"Oldest of Holdfast's own connectors that gets none (default: all)."`
	WebhookAllowPrivate bool          `help:"Let Owners' webhooks use plain HTTP, and reach this machine and private networks."`
	MetricsToken        string        `placeholder:"TOKEN" help:"Serve /metrics on the main port to callers with this bearer token. Prefer the variable."`
}

func healthDefaults() kong.Vars {
	settings := service.DefaultHealthSettings()
	return kong.Vars{
		"warningAfter":       settings.WarningAfter.String(),
		"offlineAfter":       settings.OfflineAfter.String(),
		"alertAfter":         settings.AlertAfter.String(),
		"fleetPercent":       strconv.Itoa(settings.Fleet.Percent),
		"fleetOrganizations": strconv.Itoa(settings.Fleet.Organizations),
		"openClawFloor":      settings.OpenClawFloor,
	}
}

func (f healthFlags) settings() service.HealthSettings {
	return service.HealthSettings{
		Timings:       health.Timings{WarningAfter: f.WarningAfter, OfflineAfter: f.OfflineAfter, AlertAfter: f.AlertAfter},
		Fleet:         fleet.Thresholds{Percent: f.FleetPercent, Organizations: f.FleetOrganizations},
		OpenClawFloor: strings.TrimSpace(f.OpenClawFloor), OwnFloor: strings.TrimSpace(f.ConnectorFloor), PrivateWebhooks: f.WebhookAllowPrivate,
	}
}
