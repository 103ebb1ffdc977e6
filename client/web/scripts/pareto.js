// The chosen objective against each of the others, with the Pareto set standing out.

function drawPareto(card, model) {
  const { objective } = model;
  const others = model.objectives.filter((other) => other !== objective);
  card.section.hidden = !others.length;
  if (!others.length) return;
  const rows = model.layered.filter((row) => row.kind !== "failed");
  if (!rows.some((row) => Number.isFinite(row.value))) return card.sayEmpty("No results yet.");
  const front = [...model.winners];
  // The whole front stays on the scale, however far its ends lie from the rest.
  const axis = (each) => {
    const values = model.valuesOf(each),
      usual = valueAxis(model, each);
    const shown = [
      ...values.filter((value) => Math.abs(usual.place(value) - 0.5) <= 0.5),
      ...front.map(each.read),
    ];
    return objectiveAxis(shown, each, Infinity);
  };
  card.slots(others.length).forEach((slot, index) => {
    const other = others[index];
    const plot = new Plot(slot, model, {
      x: axis(other),
      y: axis(objective),
      xTitle: other.metric,
      yTitle: objective.metric,
      height: 320,
    });
    if (others.length === 1) {
      const corners = front
        .map((row) => [other.read(row), row.value])
        .sort((a, b) => other.sign * (a[0] - b[0]));
      plot.line(corners, colour("best"), 1.5, 0.7, d3.curveStepAfter);
    }
    plot.dots(rows, other.read, objective.read);
  });
  card.note(...legend(model, rows));
}
