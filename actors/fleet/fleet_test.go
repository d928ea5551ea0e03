package fleet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/fleet"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// look is a stir, and a check at once if one may be made.
type look struct {
	at       time.Duration
	gateways int
	// offline has a letter for the organization of each Gateway whose outage started at since.
	offline string
	since   time.Duration
}

func TestRules(t *testing.T) {
	const ms, minute, hour = time.Millisecond, time.Minute, time.Hour
	started := time.Unix(1_000_000, 0)
	opened := look{hour, 30, "aabcde", hour}
	resolved := look{at: hour + 5*minute, gateways: 30}
	for name, tc := range map[string]struct {
		given []look
		when  look
		then  string // Who is told that it is open (+) or over (-).
	}{
		"opens at 20% in five organizations":  {nil, opened, "+a +b +c +d +e"},
		"not just under 20%":                  {nil, look{hour, 31, "aabcde", hour}, ""},
		"not in four organizations":           {nil, look{hour, 6, "aabcdd", hour}, ""},
		"counts outages of 15 minutes ago":    {nil, look{hour, 25, "abcde", 45 * minute}, "+a +b +c +d +e"},
		"but none older":                      {nil, look{hour, 25, "abcde", 45*minute - ms}, ""},
		"not within 5 minutes of a start":     {nil, look{5*minute - ms, 5, "abcde", 2 * minute}, ""},
		"but at 5 minutes":                    {nil, look{5 * minute, 5, "abcde", 2 * minute}, "+a +b +c +d +e"},
		"no second check within a minute":     {[]look{{at: hour}}, look{hour + minute - ms, 5, "abcde", hour}, ""},
		"but after one":                       {[]look{{at: hour}}, look{hour + minute, 5, "abcde", hour}, "+a +b +c +d +e"},
		"tells only those who are new to it":  {[]look{opened}, look{hour + minute, 30, "aabcdef", hour}, "+f"},
		"stays open for 5 minutes":            {[]look{opened}, look{at: hour + 5*minute - ms, gateways: 30}, ""},
		"and then resolves":                   {[]look{opened}, resolved, "-a -b -c -d -e"},
		"stays open at 10%":                   {[]look{opened}, look{2 * hour, 30, "abc", hour}, ""},
		"resolves just under 10%":             {[]look{opened}, look{2 * hour, 31, "abc", hour}, "-a -b -c -d -e"},
		"older outages do not keep it open":   {[]look{opened}, look{2 * hour, 30, "xyzzy", 10 * minute}, "-a -b -c -d -e"},
		"resolves once its version is unused": {[]look{opened}, look{at: 2 * hour}, "-a -b -c -d -e"},
		"cannot reopen within the hour":       {[]look{opened, resolved}, look{2*hour + 5*minute - ms, 5, "abcde", 2 * hour}, ""},
		"but after it":                        {[]look{opened, resolved}, look{2*hour + 5*minute, 5, "abcde", 2 * hour}, "+a +b +c +d +e"},
	} {
		t.Run(name, func(t *testing.T) {
			rules, state := fleet.Rules{Thresholds: fleet.DefaultThresholds(), Started: started}, &journalv1.Fleet{}
			var told []string
			for _, l := range append(tc.given, tc.when) {
				group, now := fleet.Group{Gateways: l.gateways}, started.Add(l.at)
				for _, letter := range l.offline {
					group.Outages = append(group.Outages, fleet.Outage{OrganizationID: string(letter), Started: started.Add(l.since)})
				}
				told = nil
				for _, command := range []any{&journalv1.Handoff{}, fleet.Check{"OpenClaw 1": group}} {
					decision, err := rules.Decide(state, command, now)
					if err != nil {
						t.Fatal(err)
					}
					for _, event := range decision.GetEvents() {
						event.AtMs = now.UnixMilli()
						state = fleet.Evolve(state, event)
					}
					for _, owed := range decision.GetHandoffs() {
						organizationID, _ := ids.SplitAddress(owed.To)
						told = append(told, fmt.Sprint(map[bool]string{false: "+", true: "-"}[owed.GetHealth().GetNotice().Resolved], organizationID))
					}
				}
				if deadline := rules.Deadline(state); !deadline.IsZero() && !deadline.After(now) {
					t.Errorf("a deadline is left in the past")
				}
			}
			if got := strings.Join(told, " "); got != tc.then {
				t.Errorf("told %q, want %q", got, tc.then)
			}
		})
	}
}
