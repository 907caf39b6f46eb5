// Package clustered has the tests of game servers and gateways together, on a bus in memory.
package clustered
