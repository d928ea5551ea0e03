package webhook

import (
	"errors"
	"net/netip"
	"slices"
)

var (
	errPrivate   = errors.New("its address is on this machine or a private network; the server's operator can allow those with --webhook-allow-private")
	errForbidden = errors.New("its address is link-local, reserved or a cloud's metadata service")
)

var (
	// private adds to what netip knows as private or loopback.
	private = prefixes(
		"100.64.0.0/10", // Carriers' NAT, and overlay networks.
		"198.18.0.0/15", // Set aside for benchmarks, and used inside some networks.
	)
	forbidden = prefixes(
		"0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4",
		// Metadata services outside the link-local range.
		"100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32", "fd20:ce::254/128",
		// Tunnels, which lead to an IPv4 address that cannot be checked here.
		"2001::/32", "2002::/16",
	)
	publicV6 = netip.MustParsePrefix("2000::/3")
	// nat64 has an IPv4 address in its last four bytes. A network without IPv4 reaches most hosts so.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(list ...string) (parsed []netip.Prefix) {
	for _, prefix := range list {
		parsed = append(parsed, netip.MustParsePrefix(prefix))
	}
	return parsed
}

// permit says why an address must not be called, if it must not.
func permit(address netip.Addr, allowPrivate bool) error {
	address = address.Unmap().WithZone("") // No prefix contains an address with a zone.
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	contains := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	switch {
	case slices.ContainsFunc(forbidden, contains):
		return errForbidden
	case address.IsLoopback() || address.IsPrivate() || slices.ContainsFunc(private, contains):
		if !allowPrivate {
			return errPrivate
		}
	case !address.IsGlobalUnicast() || address.Is6() && !publicV6.Contains(address):
		return errForbidden
	}
	return nil
}
