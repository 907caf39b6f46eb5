// Package dialing finds the addresses of a server, and the first that answers.
package dialing

import (
	"context"
	"net"
	"net/netip"
	"slices"
)

// Resolve returns the UDP addresses of "host:port". IPv4 comes first, since a
// listener that is given a name prefers it. No host, or a wildcard such as a
// listener reports, means this machine.
func Resolve(ctx context.Context, address string) ([]netip.AddrPort, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return nil, err
	}
	ips, err := lookUp(ctx, host)
	if err != nil {
		return nil, err
	}
	var addresses []netip.AddrPort
	for _, ip := range ips {
		addresses = append(addresses, netip.AddrPortFrom(ip.Unmap(), uint16(port)))
	}
	slices.SortStableFunc(addresses, func(a, b netip.AddrPort) int { return a.Addr().BitLen() - b.Addr().BitLen() })
	return slices.Compact(addresses), nil
}

// IsWildcard reports whether a host is empty, or stands for all of this machine's addresses.
func IsWildcard(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

func lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	if IsWildcard(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}
