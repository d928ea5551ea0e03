package connector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

var errNotReady = errors.New("not ready")

func TestATurnGetsItsMessage(t *testing.T) {
	connected(t, func(r *rig) {
		offer := offerFrame("e1", "ch_1", "")
		offer.ThreadID, offer.SentAt, offer.Sender.IsOwner = "msg_0", "2026-11-03T09:15:02.120Z", true
		offer.ProjectID, offer.AgentChannelID, offer.AutomationsChannelID = "prj_1", "ch_2", "ch_3"
		r.send(offer)
		r.expect("ack e1", "turn e1", "working e1")
		turn := *r.turns["e1"].Turn
		turn.Progress, turn.Attach, turn.React, turn.History, turn.ReportUsage, turn.Post = nil, nil, nil, nil, nil, nil
		wantEqual(r.t, "turn", turn, Turn{
			ID: "e1", Attempt: 1, AgentID: "ada", ConversationID: "ch_1", ThreadID: "msg_0",
			ProjectID: "prj_1", AgentChannelID: "ch_2", AutomationsChannelID: "ch_3", StateDir: r.config.StateDir, Dir: turn.Dir, Token: turn.Token,
			Sender: wire.Sender{ID: "user_1", Name: "Mina", IsOwner: true}, SentAt: time.Date(2026, 11, 3, 9, 15, 2, 120e6, time.UTC),
		})
		r.end("e1", "hello", nil)
		r.expect("reply e1 hello")
		wantEqual(r.t, "conversation", r.lastOutbound().ChannelID, "ch_1")
		r.expectAfter(time.Hour)
	})
}

func TestBadOffersAreRejectedAndHarmNothing(t *testing.T) {
	connected(t, func(r *rig) {
		good := string(wire.Encode(offerFrame("e1", "dm_1", "hi")))
		for _, change := range [][2]string{
			{`"ada"`, `"bob"`}, {`"dm_1"`, `" "`}, {`"dm_1"`, `"` + strings.Repeat("x", 1025) + `"`},
			{`"body"`, `"other"`}, {`"hi"`, `7`}, {`"sender"`, `"other"`}, {`"user_1"`, `""`},
		} {
			r.sendRaw(strings.Replace(good, change[0], change[1], 1))
			r.expect("message.rejected e1")
		}
		r.begin("e1", strings.Repeat("x", 1024))
	})
}

func TestARepeatedOfferIsOnlyAcknowledged(t *testing.T) {
	connected(t, func(r *rig) {
		r.begin("e1", "dm_1")
		r.offer("e1", "dm_1")
		r.expect("ack e1", "working e1")
		r.end("e1", "hello", nil)
		r.crash()
		r.start()
		r.offer("e1", "dm_1")
		r.expect("announce", "ack e1")
	})
}

func TestAConversationIsAnsweredInOrderAndHoldsUpNoOther(t *testing.T) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.hidesWorking = true })
		r.begin("e1", "dm_1")
		r.offer("e3", "dm_1")
		r.offer("e2", "dm_1")
		r.expect("ack e3", "ack e2")
		r.begin("other", "dm_2")
		r.crash()
		r.resume("e1")
		r.offer("other", "dm_2")
		r.offer("e3", "dm_1")
		r.offer("e2", "dm_1")
		r.expect("announce", "ack e1", "ack e2", "ack e3", "ack other", "turn e1", "turn other")
		r.end("e1", "one", nil)
		r.expect("reply e1 one", "turn e3")
		r.end("e3", "", errNotReady)
		r.expect("notice e3 unknown", "turn e2")
	})
}

func TestWorkingSignals(t *testing.T) {
	scenario(t, func(r *rig) {
		r.config.Agents[0].Parallel = 1
		r.start()
		r.expect("announce")
		r.begin("running", "dm_1")
		r.offer("behind", "dm_1")
		r.offer("no-place", "dm_2")
		r.expect("ack behind", "ack no-place")
		all := []string{"working running", "working behind", "working no-place"}
		r.expectAfter(60*time.Second, all...)
		r.expectAfter(60*time.Second, all...)
		r.dropSocket()
		r.expectAfter(2*time.Second, append(all, "announce")...)
		r.expectAfter(60*time.Second, all...)
		r.end("running", "done", nil)
		r.expect("reply running done", "turn no-place", "working no-place")
	})
}

func TestAtMostEightHandOffsAtOnce(t *testing.T) {
	scenario(t, func(r *rig) {
		var started atomic.Int32
		adopt := make(chan struct{})
		defer close(adopt)
		r.config.Agents[0].Handler = startFunc(func(context.Context, *Turn) error {
			started.Add(1)
			<-adopt
			return nil
		})
		r.start()
		for i := range 10 {
			r.offer(fmt.Sprint("e", i), fmt.Sprint("dm_", i))
		}
		wantEqual(r.t, "hand-offs", started.Load(), 8)
		adopt <- struct{}{}
		r.take()
		wantEqual(r.t, "hand-offs", started.Load(), 9)
	})
}

func TestAdoptedTurnsAreLimitedPerAgent(t *testing.T) {
	connected(t, func(r *rig) {
		for i := range 32 {
			r.begin(fmt.Sprint("e", i), fmt.Sprint("dm_", i))
		}
		r.offer("last", "dm_last")
		r.expect("ack last")
	})
}

// failingHandOffs starts a connector whose agent takes no turn, and offers it e1.
func failingHandOffs(r *rig) {
	r.server.hidesWorking = true
	r.config.Agents[0].Handler = startFunc(func(_ context.Context, turn *Turn) error {
		r.note("try %s", turn.ID)
		return errNotReady
	})
	r.start()
	r.offer("e1", "dm_1")
	r.expect("announce", "ack e1", "try e1")
}

func TestHandOffBackoffBlocksItsConversationAndSurvivesACrash(t *testing.T) {
	scenario(t, func(r *rig) {
		failingHandOffs(r)
		r.offer("e2", "dm_1")
		r.expect("ack e2")
		for _, seconds := range []int{1, 2, 4, 8, 16, 32, 64, 128, 180, 180} {
			r.crash()
			r.resume("e1")
			r.expect("announce", "ack e1")
			r.expectAfter(time.Duration(seconds)*time.Second, "try e1")
		}
		r.script(func(s *serverScript) { s.hidesWorking = false })
		r.expectAfter(60*time.Second, "working e1", "working e2")
	})
}

func TestDeadLettersNeedEightAttemptsAndADay(t *testing.T) {
	for name, tc := range map[string]struct {
		attempt int
		age     time.Duration
		then    []string
	}{
		"seven attempts": {7, 48 * time.Hour, nil},
		"under a day":    {8, 24*time.Hour - tick, nil},
		"both":           {8, 24 * time.Hour, []string{"notice e1 temporary"}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(r *rig) {
				began := time.Now()
				failingHandOffs(r)
				for failures := range tc.attempt - 2 {
					r.expectAfter(time.Second<<failures, "try e1")
				}
				r.crash()
				time.Sleep(tc.age - time.Since(began))
				r.resume("e1")
				r.expect(append(tc.then, "announce", "ack e1", "try e1")...)
			})
		})
	}
}

func TestAHandOffHas300Seconds(t *testing.T) {
	for takes, then := range map[time.Duration]string{300*time.Second - tick: "reply e1 done", 300*time.Second + tick: "too late"} {
		scenario(t, func(r *rig) {
			r.server.hidesWorking = true
			r.config.Agents[0].Handler = startFunc(func(ctx context.Context, turn *Turn) error {
				if turn.Attempt == 1 && !sleep(ctx, takes) {
					r.note("too late")
				}
				return nil
			})
			r.start()
			r.offer("e1", "dm_1")
			r.expect("announce", "ack e1")
			r.expectAfter(min(takes, 300*time.Second), then)
			if then == "too late" {
				r.expectAfter(time.Second, "reply e1 done")
			}
		})
	}
}

func TestAnInterruptedTurnRunsAgainAtOnceButNotForEver(t *testing.T) {
	for name, interrupt := range map[string]func(*rig){
		"crash": (*rig).crash,
		"stop": func(r *rig) {
			r.must(r.stop())
			r.expect("close 1001", "aborted e1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			connected(t, func(r *rig) {
				r.script(func(s *serverScript) { s.hidesWorking = true })
				r.begin("e1", "dm_1")
				r.offer("e2", "dm_1")
				r.expect("ack e2")
				for _, attempt := range []int{2, 3} {
					interrupt(r)
					r.resume("e1")
					r.expect("announce", "ack e1", "turn e1")
					wantEqual(r.t, "attempt", r.turns["e1"].Attempt, attempt)
				}
				interrupt(r)
				r.resume("e1")
				r.offer("e2", "dm_1")
				r.expect("announce", "ack e1", "ack e2", "notice e1 temporary", "turn e2")
			})
		})
	}
}

func TestGivingWayToAShutdownIsNotSilence(t *testing.T) {
	scenario(t, func(r *rig) {
		r.server.hidesWorking = true
		r.config.Agents[0].Handler = HandlerFunc(func(ctx context.Context, turn *Turn) (string, error) {
			answer, _ := r.hold(ctx, turn)
			return answer, nil
		})
		r.start()
		r.offer("e1", "dm_1")
		r.must(r.stop())
		r.take()
		r.resume("e1")
		r.expect("announce", "ack e1", "turn e1")
	})
}

func TestAQueuedMessageThatCannotRunEndsInANotice(t *testing.T) {
	for cause, spoil := range map[string]func(*rig){
		"setup": func(r *rig) { r.config.Agents[0].Name = "Bob" },
		"unknown": func(r *rig) {
			s, err := openStore(queuePath(r.config.StateDir, "con_1"), func(error) {})
			r.must(err)
			defer s.close()
			r.must(s.write(func() { s.exec("UPDATE inbound SET frame = 'rubbish'") }))
		},
	} {
		connected(t, func(r *rig) {
			r.script(func(s *serverScript) { s.hidesWorking = true })
			r.begin("e1", "dm_1")
			r.crash()
			spoil(r)
			r.start()
			r.expect("announce")
			r.expectAfter(2*time.Second, "notice e1 "+cause)
		})
	}
}

func TestFailedTurns(t *testing.T) {
	for cause, result := range map[string]func() (string, error){
		"rate_limit": func() (string, error) {
			return "half", fmt.Errorf("wrapped: %w", Fail(wire.CauseRateLimit, "slow down"))
		},
		"temporary": func() (string, error) { return "", context.DeadlineExceeded },
		"unknown":   func() (string, error) { panic("question e1") },
	} {
		scenario(t, func(r *rig) {
			var log bytes.Buffer
			r.config.Log = zerolog.New(zerolog.SyncWriter(&log))
			r.start()
			r.expect("announce")
			r.begin("e1", "dm_1")
			r.turns["e1"].result <- result
			r.expect("notice e1 " + cause)
			wantEqual(r.t, "id", r.lastOutbound().OutboundID, "turn-failed:e1")
			r.must(r.stop())
			if text := log.String(); !strings.Contains(text, "turn failed") || strings.Contains(text, "question") || strings.Contains(text, "CODE-1") {
				t.Errorf("the log must tell of the failure and hold no text or secret:\n%s", text)
			}
		})
	}
}

func TestASilentTurnStaysSilent(t *testing.T) {
	connected(t, func(r *rig) {
		r.begin("e1", "dm_1")
		r.end("e1", " \n", nil)
		r.expect("turn.silent e1")
		r.crash()
		r.start()
		r.offer("e1", "dm_1")
		ack := &wire.Frame{Type: "ack", EventID: "e1"}
		silent := &wire.Frame{Type: "turn.silent", EventID: "e1", ChannelID: "dm_1", AgentID: "ada", Reason: "no_reply"}
		wantEqual(r.t, "frames", r.read(wire.TypeAck, wire.TypeTurnSilent), []*wire.Frame{ack, silent, silent, ack})
	})
}

func TestAPersonStopsATurn(t *testing.T) {
	connected(t, func(r *rig) {
		stop := func(id string) { r.send(&wire.Frame{Type: wire.TypeTurnStop, EventID: id, ChannelID: "dm_1"}) }
		r.begin("running", "dm_1")
		r.offer("queued", "dm_1")
		r.offer("next", "dm_1")
		r.script(func(s *serverScript) { s.noAnswers = true })
		r.must(r.turns["running"].Progress("one"))
		r.must(r.turns["running"].Progress("two"))
		stop("queued")
		stop("unknown")
		r.expect("ack queued", "ack next", "progress running one")
		r.script(func(s *serverScript) { s.noAnswers = false })
		stop("running")
		stop("running")
		r.expect("aborted running", "turn next", "working next")
		r.end("next", "done", nil)
		stop("next")
		r.expect("reply next done")
		r.expectAfter(time.Hour)
		r.crash()
		r.start()
		r.offer("running", "dm_1")
		r.offer("queued", "dm_1")
		r.expect("announce", "ack running", "ack queued")
	})
}

func TestAResumedTurnWaitsToHearWhetherItWasStopped(t *testing.T) {
	for name, then := range map[string]func(*rig){
		"stopped": func(r *rig) {
			time.Sleep(2*time.Second - tick)
			r.send(&wire.Frame{Type: wire.TypeTurnStop, EventID: "e1", ChannelID: "dm_1"})
			r.expectAfter(time.Hour)
			r.begin("e2", "dm_1")
		},
		"offered again": func(r *rig) {
			r.offer("e1", "dm_1")
			r.expect("ack e1", "working e1", "turn e1", "working e1")
		},
		"no word": func(r *rig) { r.expectAfter(2*time.Second, "turn e1", "working e1") },
	} {
		t.Run(name, func(t *testing.T) {
			connected(t, func(r *rig) {
				r.begin("e1", "dm_1")
				r.crash()
				r.script(func(s *serverScript) { s.down = true })
				r.start()
				r.expectAfter(5 * time.Second)
				r.script(func(s *serverScript) { s.down = false })
				r.expectAfter(time.Second, "announce", "working e1")
				then(r)
			})
		})
	}
}

func TestFinishedTextLeavesTheDiskWithinTheHour(t *testing.T) {
	connected(t, func(r *rig) {
		r.begin("e1", "dm_1")
		r.end("e1", strings.Repeat("secret answer ", 2000), nil)
		holdsText := func() bool {
			r.take()
			files, err := os.ReadDir(r.config.StateDir)
			r.must(err)
			for _, file := range files {
				data, err := os.ReadFile(filepath.Join(r.config.StateDir, file.Name()))
				r.must(err)
				if bytes.Contains(data, []byte("question e1")) || bytes.Contains(data, []byte("secret answer")) {
					return true
				}
			}
			return false
		}
		time.Sleep(time.Hour - tick)
		wantEqual(r.t, "text in the write-ahead log", holdsText(), true)
		time.Sleep(tick)
		wantEqual(r.t, "text after the hourly prune", holdsText(), false)
	})
}

func TestAnIDIsRememberedFor30Days(t *testing.T) {
	for age, then := range map[time.Duration][]string{30 * 24 * time.Hour: nil, 30*24*time.Hour + tick: {"turn e1", "working e1"}} {
		connected(t, func(r *rig) {
			r.begin("e1", "dm_1")
			r.end("e1", "done", nil)
			r.crash()
			time.Sleep(age)
			r.start()
			r.offer("e1", "dm_1")
			r.expect(append(then, "announce", "ack e1")...)
		})
	}
}
