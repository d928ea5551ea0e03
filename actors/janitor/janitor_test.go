package janitor_test

import (
	"slices"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/janitor"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

func TestWhenChoresAreSwept(t *testing.T) {
	j := &journalv1.Janitor{}
	text, upload := &journalv1.Chore{TextSequences: []uint64{7}}, &journalv1.Chore{UploadId: "file"}
	for _, step := range []struct {
		rule  string
		at    time.Duration
		when  any
		swept []uint64
	}{
		{"nothing waits", 0, janitor.Tick{}, nil},
		{"an upload is noted", 0, upload, nil},
		{"and left alone", time.Hour, janitor.Tick{}, nil},
		{"a text is owed", time.Hour, janitor.Owe("org", text), nil},
		{"and swept at once, ahead of the upload", time.Hour, janitor.Tick{}, []uint64{2}},
		{"another comes meanwhile", time.Hour, text, nil},
		{"and waits for the sweep", time.Hour + 4*time.Minute, janitor.Tick{}, nil},
		{"a sweep that never reports is made again", time.Hour + 5*time.Minute, janitor.Tick{}, []uint64{2, 3}},
		{"the first reports after all", time.Hour + 6*time.Minute, &journalv1.ChoresDone{Numbers: []uint64{2}}, nil},
		{"which leaves the other", time.Hour + 6*time.Minute, janitor.Tick{}, []uint64{3}},
		{"it is done", time.Hour + 6*time.Minute, &journalv1.ChoresDone{Numbers: []uint64{3}}, nil},
		{"an upload outlasts its use", janitor.UploadLifetime, janitor.Tick{}, nil},
		{"but not the day", 24 * time.Hour, janitor.Tick{}, []uint64{1}},
	} {
		now := time.Unix(1e9, 0).Add(step.at)
		decision, err := janitor.Decide(j, step.when, now)
		var swept []uint64
		for _, event := range decision.GetEvents() {
			event.AtMs = now.UnixMilli()
			j = janitor.Evolve(j, event)
			for _, chore := range event.GetSweepStarted().GetChores() {
				swept = append(swept, chore.Number)
			}
		}
		if err != nil || !slices.Equal(swept, step.swept) {
			t.Errorf("%s: swept %v, error %v", step.rule, swept, err)
		}
	}
}
