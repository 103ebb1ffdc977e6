// The objective against each parameter, in the trials where that parameter exists.

function sliceTitle({ name, when }) {
  const conditions = Object.entries(when ?? {}).map(
    ([parent, values]) => `${parent} is ${[values].flat().map(spell).join(" or ")}`,
  );
  return conditions.length ? `${name}, when ${conditions.join(" and ")}` : name;
}

// It yields after each plot, so that the page answers in between.
function* drawSlices(card, model) {
  if (!model.rows.some((row) => Number.isFinite(row.value)))
    return card.sayEmpty("No results yet.");
  const y = valueAxis(model);
  card.note(`${model.objective.metric}; ▲ is off the scale, × failed`);
  for (const [index, slot] of card.slots(model.parameters.length).entries()) {
    const parameter = model.parameters[index];
    const plot = new Plot(slot, model, {
      x: parameterAxis(parameter),
      y,
      xTitle: sliceTitle(parameter),
      height: 210,
    });
    plot.dots(
      model.layered.filter((row) => parameter.read(row) !== undefined),
      parameter.read,
      (row) => row.value,
    );
    yield;
  }
}
