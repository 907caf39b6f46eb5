package udp

import (
	"errors"
	"net"
	"net/netip"

	"golang.org/x/sys/unix"
)

// reportDestinations makes each read tell which local address the datagram came to.
func reportDestinations(conn *net.UDPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var err4, err6 error
	err = raw.Control(func(fd uintptr) {
		err4 = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_PKTINFO, 1) // an IPv6 socket hears IPv4 too
		if localAddr(conn).Is6() {
			err6 = unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
		}
	})
	return errors.Join(err, err4, err6)
}

// destination finds in a read's control messages the address to answer from.
func destination(control []byte) (local netip.Addr, ok bool) {
	for len(control) >= unix.SizeofCmsghdr {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return local, false
		case header.Level == unix.IPPROTO_IP && header.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4([4]byte(data[4:])), true // ipi_spec_dst, which is never a broadcast address
		case header.Level == unix.IPPROTO_IPV6 && header.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			local = netip.AddrFrom16([16]byte(data))
		}
		control = rest
	}
	return local, local.IsValid() && !local.IsMulticast()
}

// control returns the control message that sends a datagram from the route's
// local address. It is never empty: WriteBatch would then send whichever one
// the process last used, even on another socket.
func (r route) control() []byte {
	if r.peer.Addr().Is6() {
		return unix.PktInfo6(&unix.Inet6Pktinfo{Addr: r.local.As16()})
	}
	var info unix.Inet4Pktinfo
	if r.local.Is4() {
		info.Spec_dst = r.local.As4()
	}
	return unix.PktInfo4(&info)
}
