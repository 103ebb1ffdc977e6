// Every result and the best so far, by trial and by time.

// When a trial ran. Its dates also take in Slurm's queue before that, or any time after it in which
// no daemon was there to note its end.
function runningTime({ started, finished, seconds }, { now, study }) {
  const end = Math.max(finished ?? now, started);
  const length = Math.min((finished && seconds) ?? Infinity, end - started);
  const { executor } = study.spec;
  const wasQueued = (executor?.type ?? executor) === "slurm";
  return wasQueued ? [end - length, end] : [started, started + length];
}

// The time at which each trial ended, counting only while some trial ran: a study that was resumed
// the next day would otherwise be two specks.
function workingTimes(model) {
  const runs = model.rows
    .filter((row) => row.started)
    .map((row) => [row, ...runningTime(row, model)])
    .sort((a, b) => a[1] - b[1]);
  const spans = new Map();
  let idle = 0,
    busyUntil = 0;
  for (const [row, start, end] of runs) {
    const gap = start - busyUntil;
    if (!busyUntil || gap > Math.max(2, 0.1 * (busyUntil - idle))) idle += gap;
    busyUntil = Math.max(busyUntil, end);
    spans.set(row, [start - idle, end - idle]);
  }
  return { spans, total: busyUntil - idle };
}

function drawHistory(card, model, x, xTitle, xOf) {
  const rows = model.layered.filter((row) => !Number.isNaN(xOf(row)));
  if (!rows.some((row) => Number.isFinite(row.value))) return card.sayEmpty("No results yet.");
  const { metric, sign } = model.objective;
  const plot = new Plot(card.slots(1)[0], model, {
    x,
    y: valueAxis(model),
    xTitle,
    yTitle: metric,
  });
  const records = [];
  for (const row of rows
    .filter((each) => each.kind === "complete")
    .sort((a, b) => xOf(a) - xOf(b))) {
    if (!records.length || sign * row.value < sign * records.at(-1)[1])
      records.push([xOf(row), row.value]);
  }
  if (records.length) records.push([d3.max(rows, xOf), records.at(-1)[1]]);
  plot.line(records, colour("best"), 2, 1, d3.curveStepAfter);
  plot.dots(rows, xOf, (row) => row.value);
  return rows;
}

function drawByTrial(card, model) {
  const axis = numberAxis([0, model.rows.at(-1)?.trial ?? 0], { whole: true });
  const rows = drawHistory(card, model, axis, "trial", (row) => row.trial);
  if (rows) card.note(...legend(model, rows));
}

function drawByTime(card, model) {
  const { spans, total } = workingTimes(model);
  if (model.best && !spans.size)
    return card.sayEmpty("These results were imported, and have no times.");
  drawHistory(
    card,
    model,
    durationAxis(total),
    "working time",
    (row) => spans.get(row)?.[1] ?? NaN,
  );
}
