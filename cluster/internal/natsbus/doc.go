// Package natsbus is a [bus.Bus] on a NATS connection. The goroutine that plays the frames never
// touches the connection, whose lock is held during a write to a socket that may be full.
//
//	Publish ──▶ outbox ──▶ write ──▶ NATS ──▶ one channel ──▶ read ──▶ inbox ──▶ Poll
//
// Both boxes drop what does not fit, and package feed asks for it again.
package natsbus
