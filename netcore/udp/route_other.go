//go:build !linux

package udp

import (
	"net"
	"net/netip"
)

// Here the system chooses the address that a datagram leaves from.

func reportDestinations(*net.UDPConn) error { return nil }

func destination([]byte) (local netip.Addr, ok bool) { return local, false }

func (route) control() []byte { return nil }
