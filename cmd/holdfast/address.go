package main

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
)

const localAddress = "http://" + server.DefaultListen

// trustedAddress gives a server's address in one spelling, so that addresses can be compared. It refuses
// one to which a password or token would travel unencrypted.
func trustedAddress(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	hasScheme := strings.Contains(typed, "://")
	if !hasScheme {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	// The error does not repeat the address, which may be a sign-in link with its token.
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" ||
		address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return "", fmt.Errorf("the server's address must look like https://chat.example.com or %s", localAddress)
	}
	host := strings.ToLower(address.Hostname())
	ip, _ := netip.ParseAddr(host)
	loopback := host == "localhost" || ip.IsLoopback()
	if loopback && !hasScheme {
		address.Scheme = "http"
	}
	if address.Scheme == "http" && !loopback {
		return "", fmt.Errorf("plain HTTP to %s would expose your password or token; give an https:// address with --server", host)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort) +
		strings.TrimRight(address.EscapedPath(), "/"), nil
}
