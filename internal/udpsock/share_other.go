//go:build !linux

package udpsock

import "net"

// Share returns the one [Plain] socket, since only Linux spreads a port's datagrams over several.
func Share(conn *net.UDPConn, _, bufferSize int) ([]Conn, error) {
	return []Conn{Plain(conn, bufferSize)}, nil
}

// Bundling returns a [Plain] socket, since only Linux takes datagrams in bundles.
func Bundling(conn *net.UDPConn, bufferSize int) (Conn, error) { return Plain(conn, bufferSize), nil }
