package system

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (w *world) wantBootstrap(what string, request wire.BootstrapRequest, want int) {
	w.t.Helper()
	if status, _ := w.bootstrap(request); status != want {
		w.t.Errorf("%s: status %d, want %d", what, status, want)
	}
}

func TestASetupCodeWorksOnceForFifteenMinutes(t *testing.T) {
	inWorld(t, func(w *world) {
		early, late := w.setupCode(&v1.CreateSetupCodeRequest{Name: "a"}), w.setupCode(&v1.CreateSetupCodeRequest{Name: "b"})
		time.Sleep(15*time.Minute - time.Millisecond)
		w.wantBootstrap("just in time", published(early.Code), http.StatusOK)
		w.wantBootstrap("spent", published(early.Code), http.StatusNotFound)
		time.Sleep(time.Millisecond)
		w.wantBootstrap("expired", published(late.Code), http.StatusGone)

		replaced := w.setupCode(&v1.CreateSetupCodeRequest{ConnectorId: late.ConnectorId})
		newest := w.setupCode(&v1.CreateSetupCodeRequest{ConnectorId: late.ConnectorId})
		w.wantBootstrap("replaced", published(replaced.Code), http.StatusNotFound)
		typed := strings.NewReplacer("-", " ", "o", "0", "i", "1").Replace(strings.ToLower(newest.Code))
		w.wantBootstrap("as a person types it", published(" "+typed+"\r\n"), http.StatusOK)
	})
}

func TestBootstrapRefusals(t *testing.T) {
	inWorld(t, func(w *world) {
		request := published(w.setupCode(&v1.CreateSetupCodeRequest{Name: "a"}).Code)
		request.PluginVersion = "1.19.9"
		w.wantBootstrap("below the floor", request, http.StatusUpgradeRequired)
		request.PluginVersion = "1.20.0"
		w.wantBootstrap("at the floor, with the code that was not spent", request, http.StatusOK)

		ours := published(w.setupCode(&v1.CreateSetupCodeRequest{Name: "b"}).Code)
		ours.PluginVersion, ours.ConnectorKind = "0.1.0", wire.ConnectorKindGo
		w.wantBootstrap("our own connector", ours, http.StatusOK)

		w.wantBootstrap("no code", published(" "), http.StatusBadRequest)
		w.wantBootstrap("a huge code", published(strings.Repeat("A", 1<<20)), http.StatusBadRequest)

		good := published(w.setupCode(&v1.CreateSetupCodeRequest{Name: "c"}).Code)
		for range 30 {
			w.wantBootstrap("a guess", published("AAAA"), http.StatusNotFound)
		}
		w.wantBootstrap("after too many guesses", good, http.StatusTooManyRequests)
		time.Sleep(time.Minute)
		w.wantBootstrap("a minute later", good, http.StatusOK)
	})
}

func TestRenewingEndsTheOldCredentialOnlyWhenTheCodeIsUsed(t *testing.T) {
	inWorld(t, func(w *world) {
		old := w.pair("Laptop")
		g := w.connect(old.ConnectorToken, nil, "ada")
		conversation := w.direct(old.ConnectorID, "ada")
		code := w.setupCode(&v1.CreateSetupCodeRequest{ConnectorId: old.ConnectorID})
		w.send(conversation, "hello")
		offer := g.only()

		_, renewed := w.bootstrap(published(code.Code))
		if renewed.ConnectorID != old.ConnectorID || g.code() != 4409 {
			w.t.Errorf("the connector is now %s, and the old socket has the close code %d", renewed.ConnectorID, g.code())
		}
		if _, status := w.tryDial(old.ConnectorToken, ""); status != http.StatusUnauthorized {
			w.t.Errorf("the old credential got %d", status)
		}
		if again := w.connect(renewed.ConnectorToken, nil, "ada").only(); again["event_id"] != offer["event_id"] {
			w.t.Errorf("the new socket got %v", again)
		}
	})
}

func TestAWrongCredentialGetsNoSocket(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair("a"), w.pair("b")
		for name, attempt := range map[string]struct{ token, query string }{
			"none":                    {},
			"garbage":                 {token: "hfc.*.>.x"},
			"a wrong secret":          {token: a.ConnectorToken + "x"},
			"another's secret":        {token: strings.Replace(a.ConnectorToken, a.ConnectorID, b.ConnectorID, 1)},
			"no such connector":       {token: strings.Replace(a.ConnectorToken, a.ConnectorID, "con_"+strings.Repeat("a", 20), 1)},
			"a person's token":        {token: w.token},
			"the right one, in a URL": {query: "?token=" + a.ConnectorToken},
		} {
			if _, status := w.tryDial(attempt.token, attempt.query); status != http.StatusUnauthorized {
				w.t.Errorf("%s: status %d", name, status)
			}
		}
	})
}
