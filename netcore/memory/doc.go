// Package memory is a network inside one process, for tests, simulations and
// a player who hosts their own game.
//
// It has no goroutines and no clock. A packet leaves at the time of its
// sender's last Poll, and arrives in the first Poll of its receiver at which
// it is due, so give both sides times from one clock. If that clock steps back,
// what is on its way arrives at once.
//
// Each direction of each link draws its faults from its own random stream: the
// same seed and the same order of dials give the same run, however workers
// interleave their sends.
//
// Faults touch only packets. The start and the end of a link always arrive,
// the end after every packet still on its way. A link holds at most 4,096
// packets each way, and drops the rest.
package memory
