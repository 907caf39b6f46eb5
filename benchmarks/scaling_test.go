package benchmarks_test

// Each of these benchmarks does one job at two sizes, ten times apart, through the
// public API. If its cost grows no faster than the job, ns/item is about the same at both.

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// An item is one player's frame, for each player that it sees. With calls, each
// player makes a reliable multicast once a second.
func BenchmarkScalingMulticast(b *testing.B) {
	crowd := func(calls bool) func(*meter, int) {
		return func(m *meter, n int) {
			a := newArena(m)
			a.join(n)
			var pawns []replication.Actor[thing]
			for _, c := range a.conns {
				pawns = append(pawns, a.spawn(here))
				c.Possess(pawns[len(pawns)-1])
			}
			frame, made := 0, 0
			play := func() {
				frame++
				for i, pawn := range pawns {
					pawn.Edit().Position.X = float64((frame + i) % 50)
					if calls && (frame+i)%30 == 0 {
						m.must(a.shouts.ToAll(pawn, shout{}))
						made++
					}
				}
			}
			a.settle()
			for range 10 {
				a.serverFrame(play)
				a.clientFrames()
			}
			for m.loop() {
				a.timedFrame(n*n, play)
			}
			a.until(func() bool { return a.heard == made*n }, a.frame)
		}
	}
	b.Run("without", func(b *testing.B) { atTwoSizes(b, 50, crowd(false)) })
	b.Run("with", func(b *testing.B) { atTwoSizes(b, 50, crowd(true)) })
}

func TestMulticastAllocatesNothingForAConnection(t *testing.T) {
	const clients, calls = 100, 20
	a := newArena(&meter{TB: t})
	speaker := a.spawn(here)
	a.join(clients)
	speak := func() { a.must(a.shouts.ToAll(speaker, shout{})) }
	for range calls {
		a.serverFrame(speak)
		a.clientFrames()
	}
	for range calls {
		a.timedFrame(clients, speak)
	}
	if perClient := float64(a.allocations) / float64(a.items); perClient > 0.2 || a.heard != 2*calls*clients {
		t.Errorf("%d calls were heard, at %.2f allocations each", a.heard, perClient)
	}
}

// An item is one client's call on the actor that all of them have.
func BenchmarkScalingCallToEach(b *testing.B) {
	atTwoSizes(b, 400, func(m *meter, n int) {
		a := newArena(m)
		speaker := a.spawn(here)
		a.join(n)
		for m.loop() {
			a.timedFrame(n, func() {
				for _, c := range a.conns {
					m.must(a.shouts.To(c, speaker, shout{}))
				}
			})
		}
		a.until(func() bool { return a.heard == m.items }, a.frame)
	})
}

func groupName(i int) string { return "party-" + strconv.Itoa(i) }

func (a *arena) addGroups(n int) {
	for i := range n {
		a.must(a.server.AddGroup(groupName(i)))
	}
}

// An item is one call to a group that is gone, among n.
func BenchmarkScalingDisbandedGroup(b *testing.B) {
	atTwoSizes(b, 1000, func(m *meter, n int) {
		a := newArena(m)
		speaker := a.spawn(here)
		a.addGroups(n)
		m.must(a.server.RemoveGroup(groupName(7)))
		for m.loop() {
			m.time(10, func() {
				for range 10 {
					if err := a.shouts.ToGroup(groupName(7), speaker, shout{}); !errors.Is(err, graph.ErrUnknown) {
						m.Fatal(err)
					}
				}
			})
		}
	})
}

// An item is the load and unload of a level of 100 placed things, on both sides,
// among n placed things in other levels that are loaded and out of range.
func BenchmarkScalingLoadLevel(b *testing.B) {
	atTwoSizes(b, 10_000, func(m *meter, n int) {
		const perLevel = 100
		a := newArena(m)
		a.join(1)
		client := a.players[0].Client
		for i := range n + perLevel {
			at := replication.Placement{Level: strconv.Itoa(i / perLevel), Name: strconv.Itoa(i)}
			state := thing{Position: far(i / perLevel)}
			a.things.Place(a.server, at, state)
			_, err := a.things.PlaceReplica(client, at, state)
			m.must(err)
		}
		for level := range n / perLevel {
			m.must(client.LoadLevel(strconv.Itoa(level + 1)))
		}
		a.stand(a.conns[0], far(0))
		a.settle()
		present := 0
		a.things.OnEnter(client, func(replication.Replica[thing]) { present++ })
		a.things.OnLeave(client, func(replication.Replica[thing], replication.Reason) { present-- })
		for m.loop() {
			m.time(1, func() {
				m.must(client.LoadLevel("0"))
				a.until(func() bool { return present == perLevel }, a.frame)
				client.UnloadLevel("0")
				a.until(func() bool { return present == 0 }, a.frame)
			})
		}
	})
}

// inBothOrders runs a job that links a chain of n, from its top and from its far end.
func inBothOrders(b *testing.B, small int, job func(a *arena, order []int)) {
	for _, name := range []string{"top", "far"} {
		b.Run(name, func(b *testing.B) {
			atTwoSizes(b, small, func(m *meter, n int) {
				var order []int
				for i := 1; i < n; i++ {
					order = append(order, i)
				}
				if name == "far" {
					slices.Reverse(order)
				}
				for m.loop() {
					job(newArena(m), order)
				}
			})
		})
	}
}

// An item is one dependent of a chain, which is linked, enters and leaves.
func BenchmarkScalingDependents(b *testing.B) {
	inBothOrders(b, 1500, func(a *arena, order []int) {
		chain := a.spawnFar(len(order) + 1)
		slices.Reverse(chain) // so that each comes before its parent
		a.join(1)
		a.timedFrame(len(chain), func() {
			for _, i := range order {
				a.must(chain[i].SetDependent(chain[i-1], true))
			}
		})
		a.timedFrame(0, func() { chain[0].Edit().Position = here })
		a.until(a.holds(len(chain)), a.timedWait)
		a.timedFrame(0, func() { chain[0].Edit().Position = far(0) })
		a.until(a.holds(0), a.timedWait)
	})
}

// An item is one actor of a chain of owners, which is linked and given to a client.
func BenchmarkScalingOwners(b *testing.B) {
	inBothOrders(b, 1500, func(a *arena, order []int) {
		chain := a.spawnFar(len(order) + 1)
		a.join(1)
		a.timedFrame(len(chain), func() {
			for _, i := range order {
				a.must(chain[i].SetOwnerActor(chain[i-1]))
			}
			a.must(chain[0].SetOwner(a.conns[0]))
		})
	})
}

// An item is a frame in which a thing is spawned on empty ground, or on used ground,
// for each of n clients that are far from it.
func BenchmarkScalingNewCell(b *testing.B) {
	explore := func(step float64) func(*meter, int) {
		return func(m *meter, n int) {
			a := newArena(m)
			a.join(n)
			rng := rand.New(rand.NewPCG(1, 2))
			for i, c := range a.conns {
				a.stand(c, far(i))
				for range 50 {
					a.spawn(far(i).Add(spatial.Vec3{X: 600*rng.Float64() - 300, Y: 600*rng.Float64() - 300}))
				}
			}
			a.settle()
			at := spatial.Vec3{X: -1000}
			scout := a.spawn(at)
			for m.loop() {
				at.X -= step
				a.timedFrame(n, func() {
					scout.Destroy()
					scout = a.spawn(at)
				})
			}
		}
	}
	b.Run("used", func(b *testing.B) { atTwoSizes(b, 200, explore(0)) })
	b.Run("empty", func(b *testing.B) { atTwoSizes(b, 200, explore(500)) })
}

// An item is one frame of 200 walking clients among 50,000 things, a tenth of which
// move. Their cull distances take n values between two bounds, or the one value
// that puts as many things in range.
func BenchmarkScalingCullDistances(b *testing.B) {
	walk := func(distance func(i, n int) float64) func(*meter, int) {
		return func(m *meter, n int) {
			const side = 4000
			a := newArena(m)
			a.join(200)
			rng := rand.New(rand.NewPCG(1, 2))
			things := make([]replication.Actor[thing], 50_000)
			for i := range things {
				things[i] = a.spawn(spatial.Vec3{X: side * rng.Float64(), Y: side * rng.Float64()})
				m.must(things[i].Configure(graph.CullDistance(distance(i%n, n))))
			}
			for i, c := range a.conns {
				m.must(c.SetViewers(replication.Viewer{Target: things[i]}))
			}
			play := func() {
				for i, t := range things[:len(things)/10] {
					sin, cos := math.Sincos(float64(i))
					t.Edit().Position = t.Get().Position.Add(spatial.Vec3{X: sin, Y: cos}.Scale(0.2))
				}
			}
			for range 250 { // until the grid knows which things are still
				a.serverFrame(play)
				a.clientFrames()
			}
			for m.loop() {
				play()
				a.timedFrame(1, func() {})
			}
		}
	}
	spread := func(i, n int) float64 { return 5 * math.Pow(100, (float64(i)+0.5)/float64(n)) }
	single := func(_, n int) (sum float64) {
		for i := range n {
			sum += spread(i, n) * spread(i, n)
		}
		return math.Sqrt(sum / float64(n))
	}
	b.Run("one", func(b *testing.B) { atTwoSizes(b, 10, walk(single)) })
	b.Run("many", func(b *testing.B) { atTwoSizes(b, 10, walk(spread)) })
}

// once runs a job that needs a new arena each time.
func once(b *testing.B, name string, small int, job func(a *arena, n int)) {
	b.Run(name, func(b *testing.B) {
		atTwoSizes(b, small, func(m *meter, n int) {
			for m.loop() {
				job(newArena(m), n)
			}
		})
	})
}

// An item is one connection.
func BenchmarkScalingConnections(b *testing.B) {
	once(b, "join", 1500, func(a *arena, n int) {
		a.dial(n)
		a.clientFrames()
		a.timedFrame(n, func() {})
		a.until(func() bool { return len(a.conns) == n }, a.timedWait)
	})
	once(b, "leave", 1500, func(a *arena, n int) {
		a.join(n)
		a.timedFrame(n, func() {
			for _, c := range a.conns {
				c.Kick("")
			}
		})
	})
	once(b, "hidden", 400, func(a *arena, n int) {
		target := a.spawn(here)
		a.join(n)
		a.timedFrame(n, func() {
			for _, c := range a.conns {
				a.must(target.SetHidden(c, true))
			}
		})
	})
	once(b, "configured", 400, func(a *arena, n int) {
		target := a.spawn(here)
		a.join(n)
		a.timedFrame(n, func() {
			for _, c := range a.conns {
				a.must(target.ConfigureFor(c, graph.CullDistance(50)))
			}
		})
		a.timedFrame(0, func() {
			for _, c := range a.conns {
				c.Kick("")
			}
		})
	})
	once(b, "kept", 1500, func(a *arena, n int) {
		target := a.spawn(here)
		a.must(target.Configure(graph.Keep(true), graph.CloseFrames(0)))
		a.join(n)
		a.timedFrame(n, func() { target.Edit().Position = far(0) })
	})
}

// An item is one group.
func BenchmarkScalingGroups(b *testing.B) {
	disband := func(a *arena, n int) {
		a.timedFrame(0, func() {
			for i := range n {
				a.must(a.server.RemoveGroup(groupName(i)))
			}
		})
	}
	once(b, "parties", 400, func(a *arena, n int) {
		secrets := a.spawnFar(n)
		a.join(n)
		a.timedFrame(n, func() {
			a.addGroups(n)
			for i, c := range a.conns {
				a.must(c.JoinTeam(groupName(i)))
				a.must(secrets[i].SetHiddenFromGroup(groupName(i), true))
			}
		})
		disband(a, n)
	})
	once(b, "one-member", 1000, func(a *arena, n int) {
		things := a.spawnFar(n)
		a.join(1)
		a.timedFrame(n, func() {
			a.addGroups(n)
			for i, t := range things {
				a.must(a.conns[0].SetMember(groupName(i), true))
				a.must(t.SetInGroup(groupName(i), true))
			}
		})
		a.until(a.holds(n), a.timedWait)
		disband(a, n)
	})
	once(b, "one-actor", 1000, func(a *arena, n int) {
		target := a.spawn(here)
		a.timedFrame(n, func() {
			a.addGroups(n)
			for i := range n {
				a.must(target.SetInGroup(groupName(i), true))
			}
		})
		disband(a, n)
	})
}

// An item is one of the many things that one actor or one client has.
func BenchmarkScalingMany(b *testing.B) {
	once(b, "subobjects", 2000, func(a *arena, n int) {
		whole := a.spawn(here)
		a.join(1)
		present := 0
		a.parts.OnEnter(a.players[0].Client, func(replication.Replica[part]) { present++ })
		a.parts.OnLeave(a.players[0].Client, func(replication.Replica[part], replication.Reason) { present-- })
		a.time(n, func() {
			for range n {
				a.parts.Attach(whole, part{})
			}
			a.until(func() bool { return present == n }, a.frame)
			for p := range whole.Subobjects() {
				p.Destroy()
			}
			a.until(func() bool { return present == 0 }, a.frame)
		})
	})
	once(b, "owned", 2000, func(a *arena, n int) {
		things := a.spawnFar(n)
		a.join(1)
		a.timedFrame(n, func() {
			for _, t := range things {
				a.must(t.SetOwner(a.conns[0]))
			}
		})
		a.timedFrame(0, func() { a.conns[0].Kick("") })
	})
	once(b, "parents", 1000, func(a *arena, n int) {
		shared, parents := a.spawn(here), a.spawnFar(n)
		a.timedFrame(n, func() {
			for _, parent := range parents {
				a.must(shared.SetDependent(parent, true))
			}
		})
		a.timedFrame(0, shared.Destroy)
	})
	once(b, "viewers", 100, func(a *arena, n int) {
		a.join(1)
		viewers := make([]replication.Viewer, n)
		for i := range viewers {
			viewers[i].Target = a.spawn(far(i))
		}
		a.frame()
		a.timedFrame(n, func() { a.must(a.conns[0].SetViewers(viewers...)) })
		a.until(a.holds(n), a.timedWait)
	})
	once(b, "levels", 400, func(a *arena, n int) {
		a.join(1)
		client, present := a.players[0].Client, 0
		a.things.OnEnter(client, func(replication.Replica[thing]) { present++ })
		a.things.OnLeave(client, func(replication.Replica[thing], replication.Reason) { present-- })
		for i := range n {
			at := replication.Placement{Level: strconv.Itoa(i), Name: "door"}
			a.things.Place(a.server, at, thing{})
			_, err := a.things.PlaceReplica(client, at, thing{})
			a.must(err)
		}
		a.time(n, func() {
			for i := range n {
				a.must(client.LoadLevel(strconv.Itoa(i)))
			}
			a.until(func() bool { return present == n }, a.frame)
			for i := range n {
				client.UnloadLevel(strconv.Itoa(i))
			}
			a.until(func() bool { return present == 0 }, a.frame)
		})
	})
	once(b, "newborn-calls", 2000, func(a *arena, n int) {
		a.join(1)
		a.time(n, func() {
			for range n {
				t := a.spawn(here)
				a.must(a.shouts.ToAll(t, shout{}))
				t.Destroy()
			}
			a.until(func() bool { return a.heard == n }, a.frame)
		})
	})
}
