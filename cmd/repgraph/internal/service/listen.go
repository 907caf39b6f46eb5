package service

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"
)

// Listen opens "host:port" or "unix:path". It refuses an address that other
// machines could reach, unless the service has both TLS and a token.
func (s *Service) Listen(address string) (net.Listener, error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		return listenUnix(strings.TrimPrefix(path, "//"), cmp.Or(s.config.SocketMode, 0o666))
	}
	tcp, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf(`%w; use "host:port" or "unix:path"`, err)
	}
	if !tcp.IP.IsLoopback() && (s.config.TLS == nil || !s.token.Required()) {
		return nil, fmt.Errorf("other machines could reach %q, so it needs TLS and a token; give --tls-cert, --tls-key and --token-file, or use 127.0.0.1", address)
	}
	return net.Listen("tcp", tcp.String())
}

// listenUnix takes over a socket that a killed service has left behind, but no
// other file.
func listenUnix(path string, mode fs.FileMode) (net.Listener, error) {
	if path == "" {
		return nil, errors.New(`"unix:" names no socket; add a path`)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		conn, err := net.Dial("unix", path)
		if err == nil {
			conn.Close()
			return nil, fmt.Errorf("a service is listening on %s; stop it, or choose another path", path)
		}
		if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if it stays, Listen says so
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(path, "@") { // an abstract socket has no file
		return listener, nil
	}
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Address returns where a listener is, in the form that gRPC clients dial.
func Address(l net.Listener) string {
	if l.Addr().Network() == "unix" {
		return "unix:" + l.Addr().String()
	}
	return l.Addr().String()
}
