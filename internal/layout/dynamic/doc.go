// Package dynamic holds replicated values without their Go types, as a replay must
// when the game has changed or is not at hand.
//
// The simple path is two files, and there is no other. In shape.go, a [Shape] is
// made from a layout's description. In state.go, it reads opens and updates into a
// [State], which keeps each field's bits.
//
// loose.go decodes those bits to maps and slices that suit JSON, and in bridge.go a
// [Bridge] carries them into today's Go types. For that, plan.go matches names and
// types, adopt.go converts each value, and migration.go runs the game's migrations.
package dynamic
