// Package httpx is what the edge's HTTP handlers share: who is calling, and how a refusal is told.
package httpx

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"strings"

	"connectrpc.com/connect"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
)

var errUnavailable = errors.New("the server cannot do this right now; try again")

var refusals = []struct {
	kind   error
	status int
	code   connect.Code
}{
	{refusal.ErrInvalid, http.StatusBadRequest, connect.CodeInvalidArgument},
	{refusal.ErrUnauthenticated, http.StatusUnauthorized, connect.CodeUnauthenticated},
	{refusal.ErrDenied, http.StatusForbidden, connect.CodePermissionDenied},
	{refusal.ErrNotFound, http.StatusNotFound, connect.CodeNotFound},
	{refusal.ErrExpired, http.StatusGone, connect.CodeFailedPrecondition},
	{refusal.ErrNotNow, http.StatusConflict, connect.CodeFailedPrecondition},
	{refusal.ErrLimit, http.StatusTooManyRequests, connect.CodeResourceExhausted},
	{runtime.ErrBusy, http.StatusTooManyRequests, connect.CodeResourceExhausted},
}

// Tell gives an error's HTTP status, its Connect code and the words for the caller. Anything but a
// refusal is a fault inside the server: it is logged, and the caller is only told to try again.
func Tell(err error, log zerolog.Logger) (int, connect.Code, error) {
	for _, r := range refusals {
		if errors.Is(err, r.kind) {
			return r.status, r.code, err
		}
	}
	if !errors.Is(err, context.Canceled) {
		log.Warn().Err(err).Msg("cannot serve a request")
	}
	return http.StatusServiceUnavailable, connect.CodeUnavailable, errUnavailable
}

// Bearer gives the token in an Authorization header, or nothing.
func Bearer(header http.Header) string {
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Peer gives the caller's address for rate limits. An IPv6 caller counts by its /64, which is its to fill.
func Peer(remoteAddr string) string {
	peer, err := netip.ParseAddrPort(remoteAddr)
	if err != nil {
		return remoteAddr
	}
	if address := peer.Addr().Unmap(); address.Is4() {
		return address.String()
	}
	return netip.PrefixFrom(peer.Addr(), 64).Masked().String()
}

// BehindProxy takes each caller's address from the entry that the proxy in front added to X-Forwarded-For.
func BehindProxy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		last := strings.TrimSpace(forwarded[strings.LastIndexByte(forwarded, ',')+1:])
		if _, err := netip.ParseAddrPort(last); err == nil { // Some proxies add the port.
			r.RemoteAddr = last
		} else if address, err := netip.ParseAddr(strings.Trim(last, "[]")); err == nil {
			r.RemoteAddr = netip.AddrPortFrom(address, 0).String()
		}
		next.ServeHTTP(w, r)
	})
}

// JSON answers with a body that nothing may keep.
func JSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Only the peer can fail this.
}
