// A line for each trial across an axis for each parameter and objective. Dragging along an axis
// selects trials in all views. A parameter that a trial lacks is drawn in a row of its own, below.

const MOST_LINES = 600;
const PARALLEL = { height: 340, top: 34, bottom: 292, absent: 322, side: 56, leastGap: 90 };

// Each has a key for its brush, and yOf(row), which does not depend on the page's width.
function parallelColumns(model) {
  const down = (share) =>
    PARALLEL.bottom - Math.max(-0.025, Math.min(1.025, share)) * (PARALLEL.bottom - PARALLEL.top);
  const column = (key, name, axis, read, sometimesAbsent) => ({
    key,
    name,
    sometimesAbsent,
    ticks: axis.ticks(5).map((tick) => ({ y: down(tick.at), label: fitTick(tick, 9) })),
    yOf(row) {
      const value = read(row);
      return value === undefined
        ? PARALLEL.absent
        : down(axis.place(value) + 0.2 * jitter(row, axis));
    },
  });
  return [
    ...model.parameters.map((p) =>
      column(`params.${p.name}`, p.name, parameterAxis(p), p.read, p.sometimesAbsent),
    ),
    ...model.objectives.map((o) =>
      column(`metrics.${o.metric}`, o.metric, valueAxis(model, o), o.read),
    ),
  ];
}

function applyBrushes(model) {
  const { brushes } = model.choices;
  const tests = parallelColumns(model)
    .filter(({ key }) => brushes.has(key))
    .map(({ key, yOf }) => {
      const [top, bottom] = brushes.get(key);
      return (row) => yOf(row) >= top && yOf(row) <= bottom;
    });
  model.select((row) => tests.every((test) => test(row)));
}

function drawParallelAxis(surface, column, x, letters) {
  surface.rule(x, PARALLEL.top, x, PARALLEL.bottom);
  surface.label(x, 10, shorten(column.name, letters)).classed("title", true);
  const absent = column.sometimesAbsent ? [{ y: PARALLEL.absent, label: "inactive" }] : [];
  for (const { y, label } of [...column.ticks, ...absent]) {
    surface.rule(x - 3, y, x, y);
    surface.label(x - 6, y, label, "end");
  }
}

function addBrush(surface, { key }, x, onMove) {
  const { brushes } = surface.model.choices;
  const brush = d3.brushY().extent([
    [x - 12, PARALLEL.top - 10],
    [x + 12, PARALLEL.absent + 10],
  ]);
  const group = surface.svg
    .append("g")
    .attr("class", "brush")
    .call(brush)
    .call(brush.move, brushes.get(key));
  brush.on("start brush end", () => {
    const { selection, type } = d3.event;
    if (selection) brushes.set(key, selection);
    else brushes.delete(key);
    onMove(type === "end");
  });
  return group;
}

function drawLines(card, surface, columns, xOf) {
  const { model, context } = surface;
  const valued = model.layered.filter((row) => Number.isFinite(row.value));
  const selected = valued.filter((row) => row.selected),
    shown = thin(selected, MOST_LINES);
  const pointsOf = (row) => columns.map((column, index) => [xOf(index), column.yOf(row)]);
  // Straight lines are drawn several times as fast.
  const curve = valued.length > MOST_LINES ? d3.curveLinear : d3.curveMonotoneX;
  context.clearRect(0, 0, surface.width, surface.height);
  const grey = colour("pruned"),
    alpha = Math.max(0.2, Math.min(0.75, 5 / Math.sqrt(shown.length)));
  for (const row of thin(
    valued.filter((each) => !each.selected),
    MOST_LINES / 4,
  )) {
    surface.stroke(pointsOf(row), grey, 1, 0.1, curve);
  }
  for (const row of shown) {
    const isBest = model.winners.has(row) && model.winners.size <= 20;
    surface.stroke(
      pointsOf(row),
      surface.colourOf(row),
      isBest ? 2.5 : 1,
      isBest ? 1 : alpha,
      curve,
    );
  }
  card.note(thinningNote(shown, selected), "drag along an axis to select trials");
}

function drawParallel(card, model) {
  if (!model.rows.some((row) => Number.isFinite(row.value)))
    return card.sayEmpty("No results yet.");
  const columns = parallelColumns(model),
    slot = card.slots(1)[0];
  const width = Math.max(
    card.body.clientWidth,
    2 * PARALLEL.side + PARALLEL.leastGap * (columns.length - 1),
  );
  const gap = (width - 2 * PARALLEL.side - 16) / (columns.length - 1);
  const xOf = (index) => PARALLEL.side + 16 + index * gap;
  const surface = new Surface(slot, model, PARALLEL.height, width);
  slot.append(surface.svg.node());
  let frame;
  const onMove = (hasEnded) => {
    cancelAnimationFrame(frame);
    model.choices.isDragging = !hasEnded;
    if (hasEnded) return redraw();
    frame = requestAnimationFrame(() => {
      applyBrushes(model);
      drawLines(card, surface, columns, xOf);
    });
  };
  columns.forEach((column, index) => {
    addBrush(surface, column, xOf(index), onMove);
    drawParallelAxis(
      surface,
      column,
      xOf(index),
      Math.floor(Math.min(gap, 2 * PARALLEL.side) / LETTER_WIDTH),
    );
  });
  drawLines(card, surface, columns, xOf);
}
