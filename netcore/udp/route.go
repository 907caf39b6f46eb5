package udp

import "net/netip"

// A route is the two ends of a datagram. An answer must leave from the address
// that the peer dialled, or a NAT in front of the peer drops it. On a host with
// several addresses, the system might choose another.
type route struct {
	peer  netip.AddrPort
	local netip.Addr // a wildcard leaves the choice to the system
}
