package connector

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

var (
	direct  = ids.Derive(ids.Direct, "direct")
	channel = ids.Derive(ids.Channel, "channel")
)

// inTurn runs story in a turn that stays open.
func inTurn(t *testing.T, story func(*rig, *Turn)) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.hidesWorking = true })
		r.begin("e1", direct)
		story(r, r.turns["e1"].Turn)
	})
}

func TestAPostIsSentAgainUnderItsIDAfterACrash(t *testing.T) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.noAnswers = true })
		_, err := Post(r.t.Context(), r.config.StateDir, Message{To: direct, Text: "news"})
		r.must(err)
		r.expectAfter(time.Minute, "post news") // Nothing could tell the connector.
		r.crash()
		r.script(func(s *serverScript) { s.noAnswers = false })
		r.start()
		r.expect("announce", "post news")
		posts := r.read(wire.TypePost)
		wantEqual(r.t, "frame", posts[1], posts[0])
		wantEqual(r.t, "author", posts[0].AgentID, "ada")
		r.expectAfter(time.Hour)
	})
}

func TestAPostsRefusalIsToldAtOnce(t *testing.T) {
	for _, reason := range []string{wire.RefusalNotParticipant, wire.RefusalPostingClosed, wire.RefusalArchived, wire.RefusalOrganizationUnavailable} {
		inTurn(t, func(r *rig, turn *Turn) {
			r.script(func(s *serverScript) { s.refusal = reason })
			_, err := turn.Post(r.t.Context(), Message{Text: "news"})
			refusal, _ := errors.AsType[*RefusalError](err)
			wantEqual(r.t, "refusal", refusal, &RefusalError{reason})
			r.expect("post news")
			r.expectAfter(time.Hour)
		})
	}
}

func TestAPostOutlastsARateLimit(t *testing.T) {
	inTurn(t, func(r *rig, turn *Turn) {
		r.script(func(s *serverScript) { s.refusal = wire.RefusalRateLimited })
		go func() {
			receipt, err := turn.Post(r.t.Context(), Message{Text: "news"})
			r.note("told %s %v", receipt.MessageID, err)
		}()
		r.expect("post news")
		for range 10 {
			r.expectAfter(5*time.Second, "post news")
		}
		r.script(func(s *serverScript) { s.refusal = "" })
		r.expectAfter(5*time.Second, "post news", "told msg <nil>")
	})
}

func TestADamagedPostHoldsNothingUp(t *testing.T) {
	inTurn(t, func(r *rig, turn *Turn) {
		dir := postsPath(r.config.StateDir, "con_1")
		r.must(errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "0.json"), []byte("{"), 0o600)))
		_, err := turn.Post(r.t.Context(), Message{Text: "news"})
		r.expect("post news")
		_, keptErr := os.Stat(filepath.Join(dir, "0.refused"))
		r.must(errors.Join(err, keptErr))
	})
}

func TestWhereATurnPosts(t *testing.T) {
	project := &Turn{ConversationID: direct, AgentChannelID: "ch_agents", AutomationsChannelID: "ch_automations"}
	for typed, then := range map[string]string{
		"": direct, "#automations": "ch_automations", " Automations\n": "ch_automations",
		"#Agent To Agent": "ch_agents", "agent-to-agent": "ch_agents", channel: channel,
	} {
		wantEqual(t, typed, project.complete(Message{To: typed, Key: "k"}, nil).To, then)
	}
}

func TestWhichAgentPosts(t *testing.T) {
	agents := []wire.Agent{{ID: "ada", Name: "Ada L"}, {ID: "one", Name: "Twin"}, {ID: "two", Name: "twin"}}
	for typed, then := range map[string]string{
		"ada": "ada <nil>", "\tADA  l": "ada <nil>", "Two": "two <nil>",
		"Twin": " say which agent posts: one, two", "": " say which agent posts: ada, one, two",
	} {
		id, err := chooseAgent(agents, typed)
		wantEqual(t, typed, fmt.Sprint(id, " ", err), then)
	}
}

func TestATurnsRequestsGiveUpAfter30Seconds(t *testing.T) {
	inTurn(t, func(r *rig, turn *Turn) {
		go func() {
			_, err := turn.History(r.t.Context(), HistoryQuery{})
			r.note("%v", err)
		}()
		r.expect("channel_history.read e1")
		r.send(&wire.Frame{Type: wire.TypeHistoryRejected, OutboundID: r.read(wire.TypeHistoryRead)[0].OutboundID, Reason: wire.RefusalHistoryBusy})
		r.expectAfter(time.Second, "channel_history.read e1")
		r.script(func(s *serverScript) { s.down = true })
		r.dropSocket()
		r.expectAfter(29*time.Second, "the server did not answer within 30s")
		r.end("e1", "", nil)
		wantEqual(r.t, "a late reaction", errors.Is(turn.React(r.t.Context(), "👍", false), ErrTurnEnded), true)
	})
}

func TestAnArchivedOrganizationIsDialledUntilItIsBack(t *testing.T) {
	scenario(t, func(r *rig) {
		r.script(func(s *serverScript) { s.upgradeStatus = 409 })
		r.start()
		r.expectAfter(time.Hour)
		r.script(func(s *serverScript) { s.upgradeStatus = 0 })
		time.Sleep(15 * time.Second)
		r.expect("announce")
	})
}
