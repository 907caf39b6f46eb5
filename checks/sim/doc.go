// Package sim checks the guarantees of docs/guarantees.md by seeded simulation.
//
// A seed picks a mix of features and plays a random game on a real server and
// real clients, through the public API, over links that misbehave. Then the
// faults and the writes stop, and every client must converge.
//
// The files fall into four groups:
//
//   - The game: schema, scribble and rules make its classes, values and
//     policies; run steps it; the act_ files are what it can do; player is a client;
//     farewell, mishap and clock are how it ends links, errs and keeps time.
//   - The oracle, which shares no code with the engine: actor, placed and session
//     record what the game did; relevancy and view work out, for every actor and every
//     connection, what may be shown; stay keeps that history.
//   - The gateways, in the runs that have them: gateway steps them, moment keeps the oracle's
//     record for the frames that they have yet to play, and gateway_judge judges by that.
//   - The checks: the check_ files compare clients and packets with the oracle.
package sim
