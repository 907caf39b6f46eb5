// The world of benchmarks/workload, with the same random stream.
const tickRate = 30;
export const cullDistance = 150;

const f32 = Math.fround;

// Random is PCG-DXSM, giving the numbers of Go's rand.NewPCG(1, 2).
class Random {
  state = (1n << 64n) | 2n;

  uint64() {
    this.state = BigInt.asUintN(
      128,
      this.state * 0x2360ed051fc65da44385df649fccf645n + 0x5851f42d4c957f2d14057b7ef767814fn,
    );
    const high = this.state >> 64n;
    const mixed = BigInt.asUintN(64, (high ^ (high >> 32n)) * 0xda942042e4dd58b5n);
    return BigInt.asUintN(64, (mixed ^ (mixed >> 48n)) * (this.state | 1n));
  }

  float() {
    return Number((this.uint64() >> 32n) & 0xffffffn) / 2 ** 24;
  }
  below(n) {
    return Number((this.uint64() * BigInt(n)) >> 64n);
  }
}

export class World {
  constructor({ Conns, Actors, Movers, Edits, Side }) {
    Object.assign(this, { conns: Conns, actors: Actors, movers: Movers, edits: Edits, side: f32(Side) });
    this.random = new Random();
    this.changed = [];
    for (const column of ["x", "y", "z", "heading"]) this[column] = new Float32Array(this.actors);
    this.health = new Uint16Array(this.actors).fill(100);
    this.z.fill(5);
    for (let i = 0; i < this.actors; i++) {
      this.x[i] = this.random.float() * this.side;
      this.y[i] = this.random.float() * this.side;
      this.heading[i] = this.random.float() * 2 * f32(Math.PI);
    }
  }

  step() {
    const stride = (v) => f32(f32(f32(v) * 6) / tickRate);
    this.changed.length = 0;
    for (let i = 0; i < this.movers; i++) {
      this.heading[i] += f32((this.random.float() - 0.5) * f32(0.2));
      const x = f32(this.x[i] + stride(Math.cos(this.heading[i])));
      const y = f32(this.y[i] + stride(Math.sin(this.heading[i])));
      if (x < 0 || y < 0 || x >= this.side || y >= this.side) {
        this.heading[i] += f32(Math.PI);
      } else {
        this.x[i] = x;
        this.y[i] = y;
        this.z[i] = 5 + f32(Math.sin(f32(x + y) / 20));
      }
      this.changed.push(i);
    }
    for (let n = 0; n < this.edits; n++) {
      const i = this.movers + this.random.below(this.actors - this.movers);
      this.health[i]++;
      this.changed.push(i);
    }
  }

  yaw(i) {
    return f32(this.heading[i] * f32(128 / Math.PI)) & 255;
  }

  distanceSq(a, b) {
    const dx = this.x[a] - this.x[b],
      dy = this.y[a] - this.y[b],
      dz = this.z[a] - this.z[b];
    return dx * dx + dy * dy + dz * dz;
  }

  copyTo(actor, i) {
    actor.x = this.x[i];
    actor.y = this.y[i];
    actor.z = this.z[i];
    actor.yaw = this.yaw(i);
    actor.health = this.health[i];
    return actor;
  }
}
