// The colour of each row, by rank if it is complete and else by kind; and the key to those colours.

function palette(model) {
  const SHADES = 24;
  const ramp = d3.piecewise(
    d3.interpolateLab,
    d3.range(4).map((index) => colour(`rank-${index}`)),
  );
  const shades = d3.quantize(ramp, SHADES);
  const kinds = Object.fromEntries(
    ["best", "pruned", "failed", "running", "infeasible"].map((k) => [k, colour(k)]),
  );
  return (row) => {
    if (model.winners.has(row)) return kinds.best;
    if (row.kind === "complete") return shades[Math.round(row.rank * (SHADES - 1))];
    return kinds[row.kind] ?? kinds.pruned;
  };
}

function legend(model, rows) {
  const kinds = new Set(rows.map((row) => row.kind));
  const others = ["pruned", "infeasible", "failed", "running"].filter((kind) => kinds.has(kind));
  return [
    model.winners.size && legendKey("best", model.objectives.length > 1 ? "Pareto set" : "best"),
    kinds.has("complete") && legendKey("ramp", "better"),
    ...others.map((kind) => legendKey(kind)),
  ];
}
