// What each trial reported, step by step.

const MOST_CURVES = 300;

function drawCurvesOf(slot, model, rows, height) {
  const { objective } = model;
  const curves = rows.map((row) =>
    row.curve.map((point) => [point[0], point[1 + objective.index] ?? NaN]),
  );
  const points = curves.flat(),
    values = points.map(([, value]) => value).filter(Number.isFinite);
  const plot = new Plot(slot, model, {
    x: numberAxis(
      d3.extent(points, ([step]) => step),
      { whole: points.every(([step]) => Number.isInteger(step)) },
    ),
    y: objectiveAxis(values, objective, model.choices.outliers || rows.length === 1 ? Infinity : 4),
    xTitle: "step",
    yTitle: objective.metric,
    height,
  });
  rows.forEach((row, index) => {
    const standsOut = model.winners.has(row) || row.kind === "running" || rows.length === 1;
    const alpha = standsOut ? 1 : rows.length > 100 ? 0.4 : 0.65;
    for (const [x, y] of plot.line(
      curves[index],
      plot.colourOf(row),
      standsOut ? 2.2 : 1.1,
      alpha,
    )) {
      plot.marks.push({ row, x, y });
    }
  });
}

function drawCurves(card, model) {
  const all = model.layered.filter((row) => row.selected && row.curve.length);
  const isRunning = (row) => row.kind === "running";
  const rows = [
    ...thin(
      all.filter((row) => !isRunning(row)),
      MOST_CURVES,
    ),
    ...all.filter(isRunning),
  ];
  if (!rows.length) return card.sayEmpty("No trial here reported more than one step.");
  drawCurvesOf(card.slots(1)[0], model, rows, 260);
  card.note(thinningNote(rows, all));
}
