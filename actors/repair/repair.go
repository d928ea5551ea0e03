// Package repair chooses what an agent should be asked to do about its own Gateway. A prompt is made of
// fixed words, numbers and quoted names, so it can hold no secret.
package repair

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Floors are the oldest supported versions. One that is empty allows all.
type Floors struct {
	// OpenClaw and Plugin are for the published plugin, and Own for Holdfast's connectors, which count differently.
	OpenClaw, Plugin, Own string
}

// Facts are what is known of a Gateway.
type Facts struct {
	Versions              *holdfastv1.Versions
	Incompatible, Offline bool
	// Failing has the names of its agents that are not answering.
	Failing []string
}

const (
	// ownOpenClawFloor is the oldest OpenClaw that Holdfast's own plugin runs in.
	ownOpenClawFloor = "2026.9.6"

	namesMax = 5
	closing  = "\n\nChange nothing else, and ask before any step that could lose data. Never print or send a token, a setup code or an API key. " +
		"When you are done, say what you found and what you changed."
)

// Prompt gives the prompt for the first thing that is wrong, or nil. A version that is too old comes
// first, since it may be the cause of the rest.
func (floors Floors) Prompt(f Facts) *holdfastv1.RepairPrompt {
	own, openClaw := f.Versions.GetKind() != "", f.Versions.GetOpenclaw() != "" || f.Versions.GetKind() == ""
	connector, restart := "the Holdfast connector", "restart `holdfast connect` with the same --state folder"
	if openClaw {
		connector, restart = "the OpenClaw channel plugin that connects to Holdfast", "restart the OpenClaw Gateway"
	}
	floor := floors.Plugin
	if own {
		floor, floors.OpenClaw = floors.Own, ownOpenClawFloor
	}
	switch {
	case Below(f.Versions.GetOpenclaw(), floors.OpenClaw):
		return prompt(holdfastv1.RepairReason_REPAIR_REASON_OPENCLAW_TOO_OLD,
			fmt.Sprintf("OpenClaw %s is older than the oldest supported version, %s.", numbersOf(f.Versions.Openclaw), floors.OpenClaw),
			"Find out how OpenClaw was installed on this machine, and update it the same way to "+floors.OpenClaw+" or later.",
			"Then "+restart+", and check the version that it runs.")
	case Below(f.Versions.GetPlugin(), floor):
		return prompt(holdfastv1.RepairReason_REPAIR_REASON_PLUGIN_TOO_OLD,
			fmt.Sprintf("The connector's version, %s, is older than the oldest supported one, %s.", numbersOf(f.Versions.Plugin), floor),
			"Update "+connector+" to "+floor+" or later. Keep its settings and its queue.", "Then "+restart+".")
	case f.Incompatible:
		return prompt(holdfastv1.RepairReason_REPAIR_REASON_PLUGIN_TOO_OLD, "The connector does not speak this server's protocol, so messages are waiting.",
			"Update "+connector+" to its latest version. Keep its settings and its queue.", "Then "+restart+".",
			"If its log still shows the close code 4426, ask for a new setup code and pair it again.")
	case f.Offline:
		return prompt(holdfastv1.RepairReason_REPAIR_REASON_OFFLINE, "The Gateway is offline, so messages to its agents are waiting.",
			"Check that "+connector+" is running, and read the end of its log.",
			"Check that this machine can reach the server that it is set up for, and that the disk is not full.",
			"If it has stopped or hangs, "+restart+".",
			"If the log says that its credential is refused, ask for a new setup code and pair it again.")
	case len(f.Failing) > 0:
		return prompt(holdfastv1.RepairReason_REPAIR_REASON_FAILED_TURNS, "Several turns have failed within an hour, for "+quoted(f.Failing)+".",
			"Read the last hour of the log of "+connector+", and find why those turns ended without an answer.",
			"Check that the agent's model or program is set up and responds, and that the machine has memory and disk to spare.",
			"Mend the cause. If a turn hangs, "+restart+".")
	}
	return nil
}

func prompt(reason holdfastv1.RepairReason, summary string, steps ...string) *holdfastv1.RepairPrompt {
	var text strings.Builder
	text.WriteString("Holdfast, the chat server that this machine connects to, reports a problem. " + summary + "\n")
	for i, step := range steps {
		fmt.Fprintf(&text, "\n%d. %s", i+1, step)
	}
	return &holdfastv1.RepairPrompt{Reason: reason, Summary: summary, Text: text.String() + closing}
}

func quoted(names []string) string {
	var list []string
	for _, name := range names[:min(len(names), namesMax)] {
		list = append(list, strconv.Quote(name))
	}
	if len(names) > namesMax {
		list = append(list, fmt.Sprintf("and %d more", len(names)-namesMax))
	}
	return strings.Join(list, ", ")
}

// A suffix is ignored: with OpenClaw it marks corrections of a release as well as previews.
var numbered = regexp.MustCompile(`^[vV]?(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?`)

func numbersOf(version string) string { return strings.TrimLeft(numbered.FindString(version), "vV") }

// Valid reports whether a version can serve as a floor.
func Valid(version string) bool { return version != "" && numbered.FindString(version) == version }

// Below reports whether a version is under a floor. It is false for one that cannot be read, so that nobody is told falsely to update.
func Below(version, floor string) bool {
	have, want := numbered.FindStringSubmatch(version), numbered.FindStringSubmatch(floor)
	return have != nil && want != nil && slices.CompareFunc(have[1:], want[1:], func(a, b string) int {
		x, _ := strconv.Atoi(a) // A missing third number is 0.
		y, _ := strconv.Atoi(b)
		return x - y
	}) < 0
}
