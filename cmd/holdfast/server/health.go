package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/holdfast-chat/holdfast/actors/repair"
)

// metricsTokenMin puts the token beyond guessing, since wrong ones are not limited.
const metricsTokenMin = 16

func (c Config) checkHealth() error {
	switch h := c.Settings.Health; {
	case h.WarningAfter < time.Second || h.OfflineAfter <= h.WarningAfter:
		return errors.New("--warning-after must be a second or more, and --offline-after longer than that")
	case h.AlertAfter < 0:
		return errors.New("--alert-after must not be negative")
	case h.Fleet.Percent < 1 || h.Fleet.Percent > 100 || h.Fleet.Organizations < 1:
		return errors.New("--fleet-percent must be from 1 to 100, and --fleet-organizations above zero")
	case !repair.Valid(h.OpenClawFloor):
		return fmt.Errorf("--openclaw-floor is %q; give a version such as 2026.9.8", h.OpenClawFloor)
	case h.OwnFloor != "" && !repair.Valid(h.OwnFloor):
		return fmt.Errorf("--connector-floor is %q; give a version such as 0.1.0", h.OwnFloor)
	case c.MetricsToken != "" && len(c.MetricsToken) < metricsTokenMin:
		return fmt.Errorf("--metrics-token must have at least %d characters; `openssl rand -hex 16` makes one", metricsTokenMin)
	}
	return nil
}
