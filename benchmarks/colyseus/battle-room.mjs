// The workload game in @colyseus/schema, with one StateView a client. A view has no rate of its own, so a client
// gets every change in range. Calls are left out, as Colyseus sends its messages apart from the state.
import { deepStrictEqual } from "node:assert";
import { StateView, schema, t } from "@colyseus/schema";
import { Grid } from "./grid.mjs";
import { Patches } from "./patches.mjs";
import { cullDistance } from "./world.mjs";

const ownerTag = 1;

// A quantized field has 8, 16 or 32 bits. Each of these is the smallest that is as fine as the workload's step.
const motion = () => ({
  x: t.float32(),
  y: t.float32(),
  z: t.quantized({ min: 0, max: 100 }),
  vx: t.quantized({ min: -50, max: 50 }),
  vy: t.quantized({ min: -50, max: 50 }),
  vz: t.quantized({ min: -50, max: 50 }),
});
const component = () => t.quantized({ min: -1, max: 1 });

const Buff = schema({ spell: t.uint16(), stacks: t.uint8(), ends: t.uint32() }, "Buff");
const Unit = schema(
  {
    ...motion(),
    qx: component(),
    qy: component(),
    qz: component(),
    qw: component(),
    health: t.uint16(),
    stamina: t.uint16().view(ownerTag),
    title: t.string(),
    model: t.string(),
    buffs: t.array(Buff),
  },
  "Unit",
);
const Projectile = schema({ ...motion(), shooter: t.uint16() }, "Projectile");
const State = schema({ units: t.map(Unit).view(), projectiles: t.map(Projectile).view() }, "State");

// The lengths of the script's rows.
const changedRow = 13;
const buffedRow = 5;
const shotRow = 8;

function setMotion(actor, row, at) {
  actor.x = row[at + 1];
  actor.y = row[at + 2];
  actor.z = row[at + 3];
  actor.vx = row[at + 4];
  actor.vy = row[at + 5];
  actor.vz = row[at + 6];
}

// Positions is what a Grid needs of a world.
class Positions {
  constructor(side, count) {
    this.side = side;
    for (const axis of ["x", "y", "z"]) this[axis] = new Float32Array(count);
  }

  set(i, { x, y, z }) {
    this.x[i] = x;
    this.y[i] = y;
    this.z[i] = z;
  }

  distanceSq(a, b) {
    return (this.x[a] - this.x[b]) ** 2 + (this.y[a] - this.y[b]) ** 2 + (this.z[a] - this.z[b]) ** 2;
  }

  sees(player, { x, y, z }) {
    return (this.x[player] - x) ** 2 + (this.y[player] - y) ** 2 + (this.z[player] - z) ** 2 <= cullDistance ** 2;
  }
}

export class BattleRoom {
  patches = new Patches(State);
  units = [];
  // shots has, by serial, each projectile and whether each client sees it.
  shots = new Map();
  gridMs = [];

  constructor({ Conns, Side, Units }) {
    this.positions = new Positions(Side, Units.length);
    for (const from of Units) this.spawn(from);
    this.patches.encoder.discardChanges();
    this.grid = new Grid(this.positions, 0, Units.length, cullDistance);
    this.clients = Array.from({ length: Conns }, (_, id) => ({
      id,
      view: new StateView(),
      visible: new Int32Array((Units.length >> 5) + 1),
      near: [],
      entered: [],
      left: [],
    }));
  }

  spawn({ Pos, Rotation, Health, Stamina, Title, Model, Buffs }) {
    const i = this.units.length;
    const unit = new Unit({ title: Title, model: Model });
    this.units.push(unit);
    this.writeUnit([i, Pos.X, Pos.Y, Pos.Z, 0, 0, 0, ...Rotation, Health, Stamina], 0);
    for (const b of Buffs) unit.buffs.push(new Buff({ spell: b.Spell, stacks: b.Stacks, ends: b.Ends }));
    this.patches.state.units.set(String(i), unit);
  }

  // owns says whether a unit is a player's pawn or pet.
  owns(player, unit) {
    return unit === player || unit === this.clients.length + player;
  }

  // frame returns the bytes for all clients.
  frame({ Changed, Buffed, Shots, Landed }) {
    for (let at = 0; at < Changed.length; at += changedRow) this.writeUnit(Changed, at);
    for (let at = 0; at < Buffed.length; at += buffedRow) this.writeBuff(Buffed, at);
    this.cullUnits();
    for (let at = 0; at < Shots.length; at += shotRow) this.writeShot(Shots, at);
    for (const serial of Landed) {
      this.patches.state.projectiles.delete(String(serial));
      this.shots.delete(serial);
    }
    return this.patches.encode(this.clients);
  }

  writeUnit(row, at) {
    const unit = this.units[row[at]];
    setMotion(unit, row, at);
    unit.qx = row[at + 7];
    unit.qy = row[at + 8];
    unit.qz = row[at + 9];
    unit.qw = row[at + 10];
    unit.health = row[at + 11];
    unit.stamina = row[at + 12];
    this.positions.set(row[at], unit);
  }

  writeBuff(row, at) {
    const buff = this.units[row[at]].buffs[row[at + 1]];
    buff.spell = row[at + 2];
    buff.stacks = row[at + 3];
    buff.ends = row[at + 4];
  }

  writeShot(row, at) {
    const serial = row[at];
    if (!this.shots.has(serial)) {
      const fired = new Projectile({ shooter: row[at + 7] });
      this.patches.state.projectiles.set(String(serial), fired);
      this.shots.set(serial, { projectile: fired, seen: new Array(this.clients.length).fill(false) });
    }
    const { projectile, seen } = this.shots.get(serial);
    setMotion(projectile, row, at);
    const position = { x: projectile.x, y: projectile.y, z: projectile.z };
    for (const { id, view } of this.clients) {
      const sees = this.positions.sees(id, position);
      if (sees && !seen[id]) view.add(projectile);
      if (!sees && seen[id]) view.remove(projectile);
      seen[id] = sees;
    }
  }

  cullUnits() {
    const start = performance.now();
    this.grid.update();
    for (const client of this.clients) {
      client.entered.length = client.left.length = 0;
      this.grid.cull(client, client.near);
    }
    this.gridMs.push(performance.now() - start);
    for (const { id, view, entered, left } of this.clients) {
      for (const i of left) view.remove(this.units[i]);
      for (const i of entered) {
        view.add(this.units[i]);
        if (this.owns(id, i)) view.add(this.units[i], ownerTag);
      }
    }
  }

  decode() {
    this.patches.decode();
  }

  // check compares what client 0 decoded with a scan of the whole world.
  check() {
    const want = { units: {}, projectiles: {} };
    for (const [i, unit] of this.units.entries()) {
      if (this.positions.distanceSq(0, i) > cullDistance ** 2) continue;
      want.units[i] = unit.toJSON();
      if (!this.owns(0, i)) delete want.units[i].stamina;
    }
    for (const [serial, { projectile }] of this.shots) {
      if (this.positions.sees(0, projectile)) want.projectiles[serial] = projectile.toJSON();
    }
    deepStrictEqual(rounded(this.patches.decoder.state.toJSON()), rounded(want));
  }
}

// rounded copies a state with each number as a float32, which is all that x and y keep on the wire.
const rounded = (state) => JSON.parse(JSON.stringify(state), (_, v) => (typeof v === "number" ? Math.fround(v) : v));
