import { cullDistance } from "./world.mjs";

const cellSize = cullDistance / 2;

// A Grid indexes the actors first..end-1.
export class Grid {
  constructor(world, first, end, radius) {
    Object.assign(this, { world, first, end, radius, across: Math.floor(world.side / cellSize) + 1 });
    this.cells = Array.from({ length: this.across ** 2 }, () => []);
    this.cellOf = new Int32Array(end).fill(-1);
    this.update();
  }

  line(v) {
    return Math.min(Math.max(Math.floor(v / cellSize), 0), this.across - 1);
  }

  update() {
    for (let i = this.first; i < this.end; i++) {
      const cell = this.line(this.world.y[i]) * this.across + this.line(this.world.x[i]);
      if (cell === this.cellOf[i]) continue;
      if (this.cellOf[i] >= 0) {
        const old = this.cells[this.cellOf[i]];
        old.splice(old.indexOf(i), 1);
      }
      this.cells[cell].push(i);
      this.cellOf[i] = cell;
    }
  }

  // cull brings list, the client's visible actors of this grid, up to date and records the difference.
  cull(client, list) {
    const { world, radius } = this,
      { id, visible } = client,
      limit = radius * radius;
    let kept = 0;
    for (const i of list) {
      if (world.distanceSq(id, i) <= limit) {
        list[kept++] = i;
      } else {
        visible[i >> 5] &= ~(1 << i);
        client.left.push(i);
      }
    }
    list.length = kept;
    const x0 = this.line(world.x[id] - radius),
      x1 = this.line(world.x[id] + radius);
    const y0 = this.line(world.y[id] - radius),
      y1 = this.line(world.y[id] + radius);
    for (let y = y0; y <= y1; y++) {
      for (let x = x0; x <= x1; x++) {
        for (const i of this.cells[y * this.across + x]) {
          if (visible[i >> 5] & (1 << i) || world.distanceSq(id, i) > limit) continue;
          visible[i >> 5] |= 1 << i;
          list.push(i);
          client.entered.push(i);
        }
      }
    }
  }
}
