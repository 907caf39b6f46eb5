package replication_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

// crewedTank returns a tank at 10, 0 and a gunner on its turret, who is at 10, 2 and faces 135 degrees.
func crewedTank(w *world) (replication.Actor[Tank], replication.Actor[Gunner]) {
	gunner := gunners.Spawn(w.server, Gunner{Name: "g", Pos: at(10, 2), Yaw: 135}) // older than its carriers
	tank := tanks.Spawn(w.server, Tank{Pos: at(10, 0), Yaw: 90})
	must(w.t, gunner.SetCarrier(turrets.SpawnOn(tank, Turret{})))
	return tank, gunner
}

func TestRidersComeBackFromASaveOnTheirCarriers(t *testing.T) {
	w := newArmy(t, "")
	tank, gunner := crewedTank(w)
	tankRef, gunnerRef := tank.Ref(), gunner.Ref()
	w.step(1)
	w.restart("")
	tank, gunner = again(w, tankRef), again(w, gunnerRef)
	want(t, "what it rides on", gunner.Carrier().Carrier(), tank.AnyActor)
	want(t, "a search before the first frame", namesOf(gunners.Near(w.server, at(10, 2), 0.1)), "g")

	c := w.join(here)
	w.settle()
	c.wantEvents("enter Tank", "enter Turret", "enter Gunner")
	wantAt(t, c, gunner, at(10, 2))
	tank.Edit().Pos.X = 20
	w.step(1)
	wantAt(t, c, gunner, at(20, 2))
}

func TestARiderThatIsSavedAloneReturnsToItsCarrierOrElseToWhereItWas(t *testing.T) {
	w := newArmy(t, "")
	c := w.join(here)
	tank, gunner := crewedTank(w)
	ref, file := gunner.Ref(), w.savePart(gunner.AnyActor)
	returns := func() replication.Actor[Gunner] {
		again(w, ref).Destroy()
		w.settle()
		w.restore(file)
		w.settle()
		return again(w, ref)
	}

	tank.Edit().Pos.X = 20
	wantAt(t, c, returns(), at(20, 2))

	slices.Collect(tank.Riders())[0].Destroy()
	gunner = returns()
	want(t, "it rides", gunner.Carrier().Alive(), false)
	want(t, "its yaw", math.Round(gunner.Get().Yaw), 135)
	wantAt(t, c, gunner, at(10, 2))
}

func TestASaveInTheBackgroundHoldsRidersAsTheyWereAtItsStart(t *testing.T) {
	type crew struct {
		tank   replication.Actor[Tank]
		gunner replication.Actor[Gunner]
	}
	for name, change := range map[string]func(crew) error{
		"the carrier moves":        func(c crew) error { c.tank.Edit().Pos.X++; return nil },        //nolint:unparam // the other rows can fail
		"the carrier is destroyed": func(c crew) error { c.gunner.Carrier().Destroy(); return nil }, //nolint:unparam // the other rows can fail
		"the carrier is torn off":  func(c crew) error { return c.gunner.Carrier().TearOff() },
		"the rider gets off":       func(c crew) error { return c.gunner.SetCarrier(nil) },
		"the rider changes over":   func(c crew) error { return c.gunner.SetCarrier(c.tank) },
	} {
		w := newArmy(t, "")
		tank, gunner := crewedTank(w)
		w.step(1)
		before := w.save()
		var file bytes.Buffer
		w.server.StartSave(&file, replication.SaveConfig{}, nil)
		must(t, change(crew{tank, gunner}))
		w.server.Close()
		if !bytes.Equal(file.Bytes(), before) {
			t.Errorf("the save differs if %s meanwhile", name)
		}
	}
}
