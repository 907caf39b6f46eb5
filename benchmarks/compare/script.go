package main

import (
	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/spatial"
)

// A script is a battle played out beforehand, so that colyseus/battle.mjs needs no copy of its rules.
type script struct {
	battle.Rules
	Units  []battle.Unit
	Frames []scriptFrame
}

// A scriptFrame has rows of numbers laid end to end, which give Node's collector nothing to trace.
type scriptFrame struct {
	Changed []float32 // unit, position, velocity, rotation, health, stamina
	Buffed  []uint32  // unit, slot, spell, stacks, ends
	Shots   []float32 // serial, position, velocity, shooter
	Landed  []int     // serial
}

func writeScript(rules battle.Rules, frames int) script {
	w := battle.New(rules)
	s := script{Rules: rules, Units: battle.New(rules).Units}
	for range frames {
		w.Step()
		s.Frames = append(s.Frames, lastStepOf(w))
	}
	return s
}

func lastStepOf(w *battle.World) scriptFrame {
	f := scriptFrame{[]float32{}, []uint32{}, []float32{}, []int{}} // JSON would give null for nil
	for _, i := range w.Changed {
		u := &w.Units[i]
		f.Changed = appendMotion(f.Changed, i, u.Pos, u.Velocity)
		f.Changed = append(f.Changed, u.Rotation[:]...)
		f.Changed = append(f.Changed, float32(u.Health), float32(u.Stamina))
	}
	for _, i := range w.Buffed {
		for slot, b := range w.Units[i].Buffs {
			f.Buffed = append(f.Buffed, uint32(i), uint32(slot), uint32(b.Spell), uint32(b.Stacks), b.Ends)
		}
	}
	for _, shot := range w.Shots {
		f.Shots = appendMotion(f.Shots, shot.Serial, shot.Pos, shot.Velocity)
		f.Shots = append(f.Shots, float32(shot.Shooter))
	}
	for _, shot := range w.Landed {
		f.Landed = append(f.Landed, shot.Serial)
	}
	return f
}

func appendMotion(row []float32, id int, pos, velocity spatial.Vec3) []float32 {
	return append(row, float32(id), float32(pos.X), float32(pos.Y), float32(pos.Z), float32(velocity.X), float32(velocity.Y), float32(velocity.Z))
}
