package udpsock

import (
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A control is room for one datagram's control messages, which name its local
// address. An IPv4 datagram on an IPv6 socket comes with one of each family.
type control struct {
	header unix.Cmsghdr
	data   [64]byte
}

// Where the local address is in the kernel's struct in_pktinfo. It is the field
// ipi_spec_dst, which is never a broadcast address. In in6_pktinfo it comes first.
const localIPv4At = 4

func (c *control) room() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(c)), unsafe.Sizeof(*c)) }

// setSource returns the message that sends a datagram from the route's local address.
func (c *control) setSource(r Route) []byte {
	*c = control{}
	if r.Peer.Addr().Is6() {
		*(*[16]byte)(c.data[:]) = r.Local.As16()
		return c.finish(unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, unix.SizeofInet6Pktinfo)
	}
	if r.Local.Is4() {
		*(*[4]byte)(c.data[localIPv4At:]) = r.Local.As4()
	}
	return c.finish(unix.IPPROTO_IP, unix.IP_PKTINFO, unix.SizeofInet4Pktinfo)
}

func (c *control) finish(level, kind int32, size int) []byte {
	c.header.Level, c.header.Type = level, kind
	c.header.SetLen(unix.CmsgLen(size))
	return c.room()[:unix.CmsgSpace(size)]
}

// reportDestinations makes each read of a wildcard socket tell which address the datagram came to.
func reportDestinations(fd int, local netip.Addr) error {
	if !local.IsUnspecified() {
		return nil
	}
	if local.Is6() {
		if err := enable(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO); err != nil {
			return err
		}
	}
	return enable(fd, unix.IPPROTO_IP, unix.IP_PKTINFO) // an IPv6 socket hears IPv4 too
}

// destination finds in a read's control messages the address to answer from, or else returns the wildcard.
func destination(control []byte, wildcard netip.Addr) netip.Addr {
	local := wildcard
	for len(control) >= unix.SizeofCmsghdr {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return wildcard
		case header.Level == unix.IPPROTO_IP && header.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4([4]byte(data[localIPv4At:]))
		case header.Level == unix.IPPROTO_IPV6 && header.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			local = netip.AddrFrom16([16]byte(data))
		}
		control = rest
	}
	if local.IsMulticast() {
		return wildcard
	}
	return local
}
