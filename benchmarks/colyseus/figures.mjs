const percentile = (values, p) => values.toSorted((a, b) => a - b)[Math.floor((values.length * p) / 100)];

// printFigures takes the times of the frames, the grid's share of each, and a connection's bytes in all of them.
export function printFigures(ms, gridMs, bytes) {
  console.log(
    JSON.stringify({
      frame_ms_p50: percentile(ms, 50),
      frame_ms_p99: percentile(ms, 99),
      grid_ms_p50: percentile(gridMs, 50),
      bytes_per_connection_frame: bytes / ms.length,
    }),
  );
}
