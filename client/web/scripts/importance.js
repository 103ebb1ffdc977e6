// Each parameter's share of the variation in the objective.

function drawImportance(card, model) {
  const result = model.insights.importance[model.objective.index] ?? "Working it out…";
  if (typeof result === "string") return card.sayEmpty(result);
  const entries = Object.entries(result.importance).sort((a, b) => b[1] - a[1]);
  const bars = entries.flatMap(([name, share]) => [
    element("span", { title: name }, name),
    element("div", { className: "bar", style: `width: ${(100 * share) / entries[0][1]}%` }),
    quiet(d3.format(".1%")(share)),
  ]);
  card.note(result.warning ?? `share of the variation in ${model.objective.metric}`);
  card.body.replaceChildren(element("div", { className: "bars" }, bars));
}
