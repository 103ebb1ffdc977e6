// The tiles at the top: the winner, the trials and the time; and below them, any advice.

const COUNTED_STATES = ["complete", "pruned", "failed", "running"];

function meter(parts, total) {
  const part = ([name, amount]) =>
    element("div", { style: `width: ${(100 * amount) / total}%; background: var(--${name})` });
  return element("div", { className: "meter" }, parts.map(part));
}

function winnerTile({ best, objective, study }) {
  const title = quiet(`${objective.sign > 0 ? "Lowest" : "Highest"} ${objective.metric}`);
  const figure = element("b", {}, formatValue(best?.value));
  const values = Object.entries(best?.params ?? {})
    .slice(0, 24)
    .map(([name, value]) => element("span", {}, quiet(`${name} `), formatSetting(value)));
  const excuse = study.counts.complete ? "none meets the constraints" : "no result yet";
  return element(
    "div",
    { className: "tile winner", onclick: () => best && openDetails(best.trial) },
    element("div", {}, title, figure, quiet(best ? `trial ${best.trial}` : excuse)),
    element("div", { className: "values" }, values),
  );
}

function trialsTile({ counts, budget }) {
  const finished = counts.complete + counts.pruned + counts.failed;
  const parts = COUNTED_STATES.map((state) => [state, counts[state]]).filter(([, count]) => count);
  return element(
    "div",
    { className: "tile" },
    quiet("Trials"),
    element(
      "b",
      {},
      formatCount(finished),
      budget.trials ? quiet(` / ${formatCount(budget.trials)}`) : null,
    ),
    meter(parts, Math.max(budget.trials ?? 0, finished + counts.running)),
    quiet(parts.map(([state, count]) => `${formatCount(count)} ${state}`).join(", ")),
  );
}

function timeTile({ seconds, budget, sampler, seed }) {
  return element(
    "div",
    { className: "tile" },
    quiet("Time"),
    element(
      "b",
      {},
      formatDuration(seconds),
      budget.seconds ? quiet(` / ${formatDuration(budget.seconds)}`) : null,
    ),
    budget.seconds ? meter([["complete", seconds]], Math.max(budget.seconds, seconds)) : null,
    quiet(`sampler ${sampler}, seed ${seed}`),
  );
}

function drawSummary(model) {
  const { study } = model;
  document.title = `${study.name} · hps`;
  byId("name").textContent = study.name;
  Object.assign(byId("state"), { className: `chip ${study.state}`, textContent: study.state });
  byId("summary").replaceChildren(winnerTile(model), trialsTile(study), timeTile(study));
  const remarks = [
    study.state !== "done" && study.reason,
    study.warning,
    ...model.insights.advice.map((a) => a.message),
  ];
  byId("advice").replaceChildren(...remarks.filter(Boolean).map((text) => element("li", {}, text)));
}
