package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// retentionDaysMax is the server's limit. Setup must know it before it creates anything.
const retentionDaysMax = 36_500

// retention is a period as it is typed. period is nil if none was.
type retention struct{ period *holdfastv1.Retention }

func (r *retention) UnmarshalText(text []byte) error {
	typed := input.Fold(string(text))
	if typed == "forever" || typed == "for ever" {
		r.period = &holdfastv1.Retention{Forever: true}
		return nil
	}
	count, unit, _ := parseAmount(typed)
	// Months and years differ in length, and a guess would delete something early.
	days := count * map[string]int{"": 1, "d": 1, "day": 1, "w": 7, "week": 7}[unit]
	if days < 1 || days > retentionDaysMax {
		return fmt.Errorf("%q is no retention period; give days (from 1 to %d, such as 30d or 365d), weeks (such as 12w) or forever", text, retentionDaysMax)
	}
	r.period = &holdfastv1.Retention{Days: int32(days)}
	return nil
}

func describeRetention(period *holdfastv1.Retention) string {
	switch {
	case period == nil:
		return "Nothing is deleted until an Owner chooses a period with `holdfast organization retention`."
	case period.GetForever():
		return "Messages and files are kept for ever."
	}
	return "Messages and files are deleted after " + counted(period.GetDays(), "day", "days") + "."
}

// ask repeats the question until the answer can be used. An empty one puts the choice off.
func (r *retention) ask(ctx context.Context, console *console) error {
	console.note("How long should messages and files be kept? What is older is deleted for good.\n" +
		"Answer 30 days, another period such as 90d or 52w, or forever. To decide later, answer nothing.")
	for {
		answer, err := console.ask(ctx, "Keep them for")
		if err != nil || strings.TrimSpace(answer) == "" {
			return err
		}
		if err = r.UnmarshalText([]byte(answer)); err == nil {
			return nil
		}
		console.note("%v", err)
	}
}

type organizationRetentionCommand struct {
	Period []string `arg:"" optional:"" help:"Days or weeks, such as 30d or 52w, or forever. Without it, the current period is printed."`
	Yes    bool     `help:"Delete what is older without asking."`
	sessionFlags
}

func (c *organizationRetentionCommand) Run(ctx context.Context, console *console) error {
	var chosen retention
	if len(c.Period) > 0 {
		if err := chosen.UnmarshalText([]byte(strings.Join(c.Period, " "))); err != nil {
			return err
		}
	}
	return c.within(ctx, func(s *session) error {
		organization, err := s.organization(ctx)
		if err != nil {
			return err
		}
		if chosen.period == nil {
			return console.print("%s", describeRetention(organization.GetRetention()))
		}
		if days := chosen.period.GetDays(); days > 0 && !c.Yes {
			if err := console.confirm(ctx, fmt.Sprintf("This deletes for good all messages and files in %s from before %s, and from then on all that are %s old.",
				organization.GetName(), time.Now().Add(-time.Duration(days)*day).Format("2006-01-02 15:04"), counted(days, "day", "days"))); err != nil {
				return err
			}
		}
		if _, err := persist(ctx, s.Organizations.SetRetention, &holdfastv1.SetRetentionRequest{OrganizationId: s.OrganizationID, Retention: chosen.period}); err != nil {
			return err
		}
		return console.print("%s", describeRetention(chosen.period))
	})
}
