// Package rewind is lag compensation. A client draws the world a little in the past, so a shot
// that it aims well would miss on the server. A [History] keeps the recent states of a class, and
// gives them to the game as one client drew them. The test for a hit stays the game's own.
//
// Nothing in the world is moved, and a server with no history does no work for one.
package rewind
