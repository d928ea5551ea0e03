package connector

import (
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

var threeParts = strings.Repeat("x", 2*wire.PartCharactersMax+1)

// answering runs story while e1's turn is running, against a server that hides working signals.
func answering(t *testing.T, change func(*serverScript), story func(*rig)) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.hidesWorking = true })
		r.begin("e1", "dm_1")
		r.script(change)
		story(r)
	})
}

func noAnswers(s *serverScript) { s.noAnswers = true }

func (r *rig) tellStatus(id, status string) {
	r.send(&wire.Frame{Type: wire.TypeOutboundStatusResult, OutboundID: id, Status: status, MessageID: "msg"})
}

func TestPartsGoOneAtATime(t *testing.T) {
	answering(t, noAnswers, func(r *rig) {
		r.end("e1", threeParts, nil)
		base := r.lastOutbound().OutboundID
		r.receipt("someone else's")
		r.tellStatus(base, wire.StatusSent) // Not the answer to what was asked.
		for _, part := range [][2]string{{"1/3", base}, {"2/3", base + ":2"}, {"3/3", base + ":3"}} {
			r.expect("reply e1 " + part[0])
			wantEqual(r.t, "ids", [2]string{r.lastOutbound().ReplyID, r.lastOutbound().OutboundID}, [2]string{base, part[1]})
			time.Sleep(20*time.Second - tick)
			r.expect()
			r.receipt(part[1])
		}
		r.expectAfter(time.Hour)
	})
}

func TestAMissingReceiptLeadsToAStatusQuery(t *testing.T) {
	for status, then := range map[string]string{wire.StatusSent: "query part 2", wire.StatusNotSent: "reply e1 1/3"} {
		answering(t, noAnswers, func(r *rig) {
			r.end("e1", threeParts, nil)
			r.expect("reply e1 1/3")
			time.Sleep(20*time.Second + tick)
			r.receipt(r.lastOutbound().OutboundID) // Too late.
			r.expectAfter(5*time.Second-tick, "query part")
			r.expectAfter(25*time.Second, "query part")
			r.tellStatus(r.lastOutbound().OutboundID, status)
			r.expect(then)
		})
	}
}

func TestAFrameIsWrittenThreeTimesAcrossLostSockets(t *testing.T) {
	answering(t, noAnswers, func(r *rig) {
		r.end("e1", threeParts, nil)
		r.expect("reply e1 1/3")
		first := r.lastOutbound()
		for range 2 {
			r.dropSocket()
			r.expectAfter(2*time.Second, "announce", "reply e1 1/3")
			wantEqual(r.t, "frame", r.lastOutbound(), first)
		}
		r.dropSocket()
		r.expectAfter(2*time.Second, "announce")
		r.expectAfter(3*time.Second, "query part")
	})
}

func TestAfterACrashAReplyGoesOnFromItsFirstMissingPart(t *testing.T) {
	answering(t, noAnswers, func(r *rig) {
		r.end("e1", threeParts, nil)
		base := r.lastOutbound().OutboundID
		r.crash()
		r.script(func(s *serverScript) { s.noAnswers = false })
		r.start()
		r.expect("announce", "query part") // And no second turn.
		r.tellStatus(base, wire.StatusSent)
		r.expect("query part 2")
		r.tellStatus(base+":2", wire.StatusNotSent)
		r.expect("reply e1 2/3", "reply e1 3/3")
		r.crash()
		r.start()
		r.expect("announce")
	})
}

func TestAReplyHasTheSameIDEvenIfTheStateIsLost(t *testing.T) {
	answering(t, noAnswers, func(r *rig) {
		r.end("e1", "one", nil)
		id := r.lastOutbound().OutboundID
		r.crash()
		r.config.StateDir = r.t.TempDir()
		r.start()
		r.offer("e1", "dm_1")
		r.end("e1", "two", nil)
		wantEqual(r.t, "reply", [2]string{r.lastOutbound().OutboundID, r.lastOutbound().Text()}, [2]string{id, "two"})
	})
}

func TestResultsOutlastAnOutageAndKeepTheirOrder(t *testing.T) {
	answering(t, func(s *serverScript) { s.down = true }, func(r *rig) {
		r.offer("e2", "dm_1")
		r.offer("e3", "dm_1")
		r.dropSocket()
		r.must(r.turns["e1"].Progress("soon"))
		r.end("e1", "one", nil)
		r.end("e2", "", errNotReady)
		r.end("e3", "", nil)
		time.Sleep(12 * time.Hour)
		r.crash()
		r.script(func(s *serverScript) { s.down = false })
		r.start()
		wantEqual(r.t, "order", r.take(), []string{"announce", "progress e1 soon", "reply e1 one", "notice e2 unknown", "turn.silent e3"})
	})
}

func TestFinalRefusals(t *testing.T) {
	for reason, then := range map[string][]string{
		"invalid_reply":     {"notice e1 unknown"},
		"session_archived":  {"notice e1 unknown"},
		"identity_conflict": nil,
	} {
		answering(t, func(s *serverScript) { s.refusal, s.hidesWorking = reason, false }, func(r *rig) {
			r.end("e1", "one", nil)
			r.expect(append(then, "reply e1 one")...)
			r.expectAfter(time.Hour)
			r.crash()
			r.start()
			r.expect("announce")
		})
	}
}

func TestOtherRefusalsGetFiveAttempts(t *testing.T) {
	answering(t, func(s *serverScript) { s.refusal = "agent_unavailable" }, func(r *rig) {
		r.offer("e2", "dm_1")
		r.end("e1", "one", nil)
		r.end("e2", "", nil)
		r.expect("ack e2", "reply e1 one", "turn e2")
		for _, delay := range []time.Duration{5 * time.Second, 25 * time.Second, 2 * time.Minute} {
			r.expectAfter(delay, "reply e1 one")
		}
		r.expectAfter(10*time.Minute, "reply e1 one", "notice e1 unknown", "turn.silent e2")
	})
}

func TestABusyServerNeverCostsAReply(t *testing.T) {
	for _, reason := range []string{wire.RefusalBusy, wire.RefusalRateLimited} {
		answering(t, func(s *serverScript) { s.refusal = reason }, func(r *rig) {
			r.end("e1", "one", nil)
			r.expect("reply e1 one")
			for range 10 {
				r.expectAfter(5*time.Second, "reply e1 one")
			}
			r.script(func(s *serverScript) { s.refusal = "" })
			r.expectAfter(5*time.Second, "reply e1 one")
			r.expectAfter(time.Hour)
		})
	}
}

func TestTheWorkingSignalGoesOnUntilTheReplyIsStored(t *testing.T) {
	answering(t, func(s *serverScript) { s.noAnswers, s.hidesWorking = true, false }, func(r *rig) {
		time.Sleep(50 * time.Second)
		r.end("e1", "one", nil)
		r.expect("reply e1 one")
		r.expectAfter(10*time.Second, "working e1")
	})
}

func TestProgress(t *testing.T) {
	answering(t, func(*serverScript) {}, func(r *rig) {
		progress := r.turns["e1"].Progress
		r.must(progress("looking"))
		r.must(progress(" "))
		r.must(progress("found it"))
		wantEqual(r.t, "order", r.take(), []string{"progress e1 looking", "progress e1 found it"})
		closing := *r.lastOutbound()
		closing.Progress = false
		r.end("e1", "", nil)
		r.expect("reply e1 found it")
		wantEqual(r.t, "the closing frame", r.lastOutbound(), &closing)
		wantError(r.t, progress("late"), "the turn has ended")
	})
}

func TestATurnPostsAtMost1000ProgressMessages(t *testing.T) {
	answering(t, noAnswers, func(r *rig) {
		for range 1000 {
			r.must(r.turns["e1"].Progress("more"))
		}
		wantError(r.t, r.turns["e1"].Progress("more"), "at most 1000")
	})
}

func TestProgressOfASecondAttemptHasItsOwnID(t *testing.T) {
	answering(t, func(*serverScript) {}, func(r *rig) {
		r.must(r.turns["e1"].Progress("first"))
		first := r.lastOutbound().OutboundID
		r.crash()
		r.resume("e1")
		r.must(r.turns["e1"].Progress("second"))
		wantEqual(r.t, "same id", r.lastOutbound().OutboundID == first, false)
	})
}
