package udpsock

import (
	"encoding/binary"
	"net/netip"
	"strconv"

	"golang.org/x/sys/unix"
)

// A sockaddr is the kernel's struct sockaddr_in or sockaddr_in6. The zone of a
// link-local address is its interface's number.
type sockaddr [unix.SizeofSockaddrInet6]byte

// Where the fields are. The family comes first.
const (
	portAt  = 2
	ipv4At  = 4
	ipv6At  = 8
	scopeAt = 24
)

func (s *sockaddr) get() netip.AddrPort {
	port := binary.BigEndian.Uint16(s[portAt:])
	if binary.NativeEndian.Uint16(s[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(s[ipv4At:])), port)
	}
	ip := netip.AddrFrom16([16]byte(s[ipv6At:])).Unmap()
	if scope := binary.NativeEndian.Uint32(s[scopeAt:]); scope != 0 {
		ip = ip.WithZone(strconv.FormatUint(uint64(scope), 10))
	}
	return netip.AddrPortFrom(ip, port)
}

// set returns how many bytes the address takes. An IPv6 socket accepts the IPv4 form too.
func (s *sockaddr) set(peer netip.AddrPort) (size uint32) {
	*s = sockaddr{}
	binary.BigEndian.PutUint16(s[portAt:], peer.Port())
	ip := peer.Addr()
	if ip.Is4() {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET)
		*(*[4]byte)(s[ipv4At:]) = ip.As4()
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(s[:], unix.AF_INET6)
	*(*[16]byte)(s[ipv6At:]) = ip.As16()
	if zone := ip.Zone(); zone != "" {
		scope, _ := strconv.ParseUint(zone, 10, 32) // get wrote it
		binary.NativeEndian.PutUint32(s[scopeAt:], uint32(scope))
	}
	return unix.SizeofSockaddrInet6
}
