package runtime

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/holdfast-chat/holdfast/streams"
)

const (
	a = "org.notebook.a"
	b = "org.notebook.b"
)

func failOnce(stored bool) func(*streams.Entry) (bool, error) {
	failed := false
	return func(*streams.Entry) (bool, error) {
		if failed {
			return true, nil
		}
		failed = true
		return stored, errDisk
	}
}

func TestNothingIsSaidBeforeItIsStored(t *testing.T) {
	inRig(t, func(r *rig) {
		r.disk.with(func() { r.disk.paused = true })
		r.write(a, note{text: "one", passTo: b})
		r.submit("no", Request{To: a, Command: refuse{}})
		r.want(&r.answers)
		r.want(&r.effects)
		if r.view(a) != 0 || r.Active() != 1 {
			t.Errorf("the view is %d, and %d actors are active", r.view(a), r.Active())
		}
		r.disk.step()
		r.want(&r.answers, "one", "no refused")
		r.want(&r.effects, "one")
		if r.view(a) != 1 {
			t.Errorf("the view is %d", r.view(a))
		}
	})
}

func TestDecisionsMergeWhileACommitWaits(t *testing.T) {
	inRig(t, func(r *rig) {
		r.disk.with(func() { r.disk.paused = true })
		for _, text := range numbers(20) {
			r.write(a, note{text: text})
		}
		r.disk.step()
		r.want(&r.answers, numbers(20)...)
		if records := r.disk.records(a); len(records) != 1 {
			t.Errorf("%d records were written", len(records))
		}
	})
}

func TestAFailedCommitDropsAllLaterDecisions(t *testing.T) {
	for name, stored := range map[string]bool{"nothing was stored": false, "it was stored after all": true} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.disk.with(func() { r.disk.paused, r.disk.fate = true, failOnce(stored) })
				r.write(a, note{text: "one"})
				r.disk.waiting[0].Take()
				r.write(a, note{text: "two"})
				r.disk.resume()
				r.write(a, note{text: "three"})

				r.want(&r.answers, "one?", "two?", "three")
				r.want(&r.effects, "three")
				if stored {
					r.wantStored(a, "one", "three")
				} else {
					r.wantStored(a, "three")
				}
			})
		})
	}
}

func TestTwoOwnersOfOneActorMakeOneHistory(t *testing.T) {
	inRig(t, func(r *rig) {
		rival := newRig(r.t, r.disk)
		defer rival.Close()
		r.write(a, note{text: "one"})
		rival.write(a, note{text: "two"})
		r.write(a, note{text: "stale"})
		r.write(a, note{text: "three"})
		r.want(&r.answers, "one", "stale?", "three")
		r.wantStored(a, "one", "two", "three")
	})
}

func TestAPanicInOneRuleCostsOneRequest(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write(a, note{text: "one"})
		r.submit("bug", Request{To: a, Command: explode{}})
		r.write(a, note{text: "two"})
		r.want(&r.answers, "one", "bug?", "two")
	})
}

func TestADeadlineIsKeptInMemoryAfterPassivationAndAfterARestart(t *testing.T) {
	for name, tc := range map[string]struct {
		after   time.Duration
		restart bool
		active  int
	}{
		"in memory":       {time.Minute, false, 1},
		"passivated":      {24*time.Hour + 7*time.Second, false, 0},
		"after a restart": {time.Hour, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.write(a, note{text: "set", ringAt: time.Now().Add(tc.after)})
				if tc.restart {
					r.Close()
					r.start()
				}
				time.Sleep(tc.after / 2)
				if synctest.Wait(); r.Active() != tc.active {
					t.Errorf("halfway, %d actors are active", r.Active())
				}
				time.Sleep(tc.after/2 - time.Millisecond)
				r.want(&r.effects, "set")
				time.Sleep(time.Millisecond)
				r.want(&r.effects, rang)
				time.Sleep(time.Hour)
				r.wantStored(a, "set", rang)
			})
		})
	}
}

func TestADeadlineThatPassedWhileDownIsKeptOnceAtTheStart(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write(a, note{text: "set", ringAt: time.Now().Add(time.Minute)})
		r.Close()
		time.Sleep(time.Hour)
		r.disk.with(func() { r.disk.fate = failOnce(false) })
		r.start()
		time.Sleep(retryDelay)
		r.wantStored(a, "set", rang)
	})
}

func TestAnActivationReadsLittleHoweverLongTheHistory(t *testing.T) {
	inRig(t, func(r *rig) {
		for _, text := range numbers(500) {
			r.write(a, note{text: text})
		}
		crashed := newRig(r.t, r.disk)
		if count := crashed.view(a); count != 500 || r.disk.loaded > snapshotEveryRecords+1 {
			t.Errorf("after a crash it has %d notes, from %d records", count, r.disk.loaded)
		}
		r.Close()
		crashed.Close()
		r.start()
		r.write(a, note{text: "more"})
		for range snapshotOnParkRecords {
			r.write(a, note{text: "more"})
		}

		time.Sleep(2 * idleTimeout)
		synctest.Wait()
		active := r.Active()
		r.disk.with(func() { r.disk.loaded = 0 })
		if count := r.view(a); active != 0 || count != 501+snapshotOnParkRecords || r.disk.loaded != 1 {
			t.Errorf("%d actors stayed active, and then it had %d notes, from %d records", active, count, r.disk.loaded)
		}
	})
}

func TestActorsThatDoNotExistDoNotPileUp(t *testing.T) {
	inRig(t, func(r *rig) {
		for i := range 100 {
			r.view(fmt.Sprint(a, i))
		}
		time.Sleep(time.Second)
		if synctest.Wait(); r.Active() != 0 || len(r.disk.entries) != 0 {
			t.Errorf("%d are active, and %d records were written", r.Active(), len(r.disk.entries))
		}
	})
}

func TestAHistoryShorterThanTheReadModelsIsNotServed(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write(a, note{text: "one"})
		r.write(a, note{text: "two"})
		shorter := newRig(r.t, &disk{entries: r.disk.entries[:1]})
		defer shorter.Close()
		synctest.Wait()
		shorter.ReadModel = r.disk
		shorter.write(a, note{text: "three"})
		shorter.want(&shorter.answers, "three?")
		if !r.disk.distrusted {
			t.Error("nobody was asked to find out which is right")
		}
	})
}

func TestDoneMarksRideOnTheNextRecord(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write(a, note{text: "one", passTo: b})
		r.write(a, note{text: "two", passTo: b})
		if records := r.disk.records(a); len(records) != 2 || len(records[1].Done) != 1 || records[1].DeadlineMs == 0 {
			t.Errorf("while it is busy, its records are %v", records)
		}
		r.Close()
		if due, _ := r.disk.Due(t.Context(), time.Now().Add(time.Hour)); len(due) > 0 {
			t.Errorf("after a clean stop, %v must still be woken", due)
		}
		r.start()
	})
}

func TestAnActorThatHasHandedOffIsLetGoAndStaysAway(t *testing.T) {
	inRig(t, func(r *rig) {
		r.write(a, note{text: "one", passTo: b})
		time.Sleep(idleTimeout)
		synctest.Wait()
		if due, _ := r.disk.Due(t.Context(), time.Now().Add(time.Hour)); len(due) > 0 || r.Active() > 0 {
			t.Errorf("%d actors are active, and %v must still be woken", r.Active(), due)
		}
	})
}

func TestAnAnswerCanWaitForItsHandoffsButNotForEver(t *testing.T) {
	inRig(t, func(r *rig) {
		r.disk.with(func() { r.disk.paused = true })
		r.submit("one", Request{To: a, Command: note{text: "one", passTo: b}, AwaitHandoffs: true})
		r.disk.step()
		r.submit("a reader", Request{To: a, AwaitHandoffs: true})
		r.want(&r.answers)
		r.disk.step()
		r.want(&r.answers, "one", "a reader")

		r.submit("two", Request{To: a, Command: note{text: "two", passTo: b}, AwaitHandoffs: true})
		r.disk.step()
		time.Sleep(retryDelay)
		r.want(&r.answers, "two")
	})
}

func TestHandoffsNeitherRepeatNorOvertakeWhateverTheDiskDoes(t *testing.T) {
	for seed := range uint64(100) {
		inRig(t, func(r *rig) {
			fates, moves := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
			r.disk.with(func() {
				r.disk.paused = true
				r.disk.fate = func(*streams.Entry) (bool, error) {
					if fates.IntN(4) > 0 {
						return true, nil
					}
					return fates.IntN(2) == 0, errDisk
				}
			})
			for _, text := range numbers(60) {
				r.write(a, note{text: text, passTo: b})
				switch moves.IntN(12) {
				case 0:
					time.Sleep(retryDelay)
				case 1:
					r.disk.resume()
					r.Close()
					r.disk.with(func() { r.disk.paused = true })
					r.start()
				case 2, 3, 4, 5, 6, 7:
					r.disk.step()
				}
			}
			r.disk.resume()
			time.Sleep(2 * wakeHorizon)
			synctest.Wait()

			sent, received := r.disk.notes(a, false), r.disk.notes(b, false)
			if !slices.Equal(sent, received) || len(sent) == 0 {
				t.Errorf("seed %d: stored %q, but handed over %q", seed, sent, received)
			}
			for _, answer := range r.answers {
				if answer[len(answer)-1] != '?' && !slices.Contains(sent, answer) {
					t.Errorf("seed %d: %s was acknowledged and lost", seed, answer)
				}
			}
		})
	}
}

// once stores a note unless the read model has it at either actor.
func (r *rig) once(to, text string) Request {
	return Request{To: to, UniqueID: text, LookUp: func(context.Context) (any, error) {
		if slices.Contains(append(r.disk.notes(a, true), r.disk.notes(b, true)...), text) {
			return nil, nil
		}
		return note{text: text}, nil
	}}
}

func TestAUniqueIDIsStoredOnceThoughTheReadModelLags(t *testing.T) {
	inRig(t, func(r *rig) {
		r.disk.with(func() { r.disk.lagging, r.disk.paused = true, true })
		r.submit("first", r.once(a, "x"))
		go r.submit("at once, elsewhere", r.once(b, "x"))
		r.want(&r.answers)
		r.disk.resume()
		r.submit("later", r.once(a, "x"))
		synctest.Wait()
		slices.Sort(r.answers) // The first two race once the id is released.
		r.want(&r.answers, "at once, elsewhere", "first", "later")

		// This node never learns that its write was stored.
		r.disk.with(func() { r.disk.fate = failOnce(true) })
		r.submit("unsure", r.once(a, "y"))
		synctest.Wait()
		r.submit("again", r.once(a, "y"))
		r.want(&r.answers, "unsure?", "again")
		r.wantStored(a, "x", "y")
		r.wantStored(b)
	})
}

func TestOverloadIsRefusedQuicklyButHandoffsNever(t *testing.T) {
	inRig(t, func(r *rig) {
		r.disk.with(func() { r.disk.paused = true })
		r.write(b, note{text: "handed", passTo: a})
		for _, text := range numbers(admittedPerActorMax) {
			r.submit(text, Request{To: a, Command: note{text: text}})
		}
		r.submit("one more", Request{To: a, Command: note{}})
		r.submit("essential", Request{To: a, Command: note{text: "essential"}, Essential: true})
		r.want(&r.answers, "one more busy")

		for i := range admittedMax - admittedPerActorMax - 2 {
			r.submit("", Request{To: fmt.Sprint(a, i%32), Command: note{}})
		}
		r.submit("another actor", Request{To: b, Command: note{}})
		r.want(&r.answers, "another actor busy")

		r.disk.resume()
		r.wantStored(a, append(numbers(admittedPerActorMax), "essential", "handed")...)
	})
}

func TestNewIDsAreRefusedWhileTheReadModelIsFarBehind(t *testing.T) {
	d := &disk{}
	c := claims{readModel: d, byID: map[string]*claim{}}
	for i, id := range numbers(claimsMax) {
		taken, err := c.take(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		c.release(taken, uint64(i+1))
	}
	if _, err := c.take(t.Context(), "new"); !errors.Is(err, ErrBusy) {
		t.Errorf("with a full window: %v", err)
	}
	d.projected = claimsMax
	if _, err := c.take(t.Context(), "new"); err != nil || len(c.byID) != 1 {
		t.Errorf("once it has caught up, %d ids are kept, error %v", len(c.byID), err)
	}
}
