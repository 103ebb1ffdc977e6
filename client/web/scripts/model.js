// A study as the views want it, for one chosen objective. It is rebuilt when the data changes.
// Each row is a trial with its `value`, its `kind` (its state, or "infeasible"), its `rank` among
// the complete ones from 0 (best) to 1, and whether the brushes leave it `selected`.

// Names come from users, and may be "constructor".
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

const metricOf = (trial, metric) => own(trial.metrics, metric) ?? NaN;

// Values beyond its list, past which a parameter must have been a range before an update.
const MOST_UNLISTED = 8;

// A parameter's axis covers its range in the spec and all values seen, which an update of the
// space or an import may have put outside it.
function describeParameter(name, entry, trials) {
  const read = (row) => own(row.params, name);
  const seen = trials.map(read).filter((value) => value !== undefined);
  const isNumber = (value) => typeof value === "number";
  const parameter = { name, read, sometimesAbsent: seen.length < trials.length, when: entry?.when };
  const listed = Array.isArray(entry)
    ? entry
    : entry?.type === "bool"
      ? [false, true]
      : entry?.values;
  const values = [
    ...new Map([...(listed ?? []), ...seen].map((v) => [JSON.stringify(v), v])).values(),
  ];
  if (values.every(isNumber) && (!listed || values.length > listed.length + MOST_UNLISTED)) {
    const extent = d3.extent([...values, entry?.low, entry?.high]);
    // The spec no longer tells the scale of a range that was removed or fixed.
    const isLog = entry?.low === undefined ? extent[1] > 100 * extent[0] : entry.log;
    const step = entry?.step ?? (entry?.type === "int" ? 1 : 0);
    return {
      ...parameter,
      extent,
      step,
      log: isLog && extent[0] > 0,
      whole: entry?.type === "int",
    };
  }
  const isSorted =
    values.every(isNumber) && (Array.isArray(entry) || values.length > listed?.length);
  return { ...parameter, values: isSorted ? values.sort(d3.ascending) : values };
}

class Model {
  constructor(source, choices) {
    const { study, trials, insights } = source;
    Object.assign(this, { study, insights, choices, now: source.now() });
    this.objectives = study.objectives.map(({ metric, goal }, index) => ({
      metric,
      index,
      sign: goal === "maximize" ? -1 : 1,
      read: (row) => metricOf(row, metric),
    }));
    this.objective = this.objectives[choices.objective] ?? this.objectives[0];
    this.rows = trials.map((trial) => ({
      ...trial,
      value: this.objective.read(trial),
      kind: trial.state === "complete" && trial.feasible === false ? "infeasible" : trial.state,
      selected: true,
    }));
    this.rank();
    const names = new Set(Object.keys(study.spec.parameters));
    for (const trial of trials) for (const name in trial.params) names.add(name);
    this.parameters = [...names].map((name) =>
      describeParameter(name, own(study.spec.parameters, name), trials),
    );
  }

  rank() {
    this.ranked = this.rows.filter((row) => row.kind === "complete");
    const lead =
      (a, b) =>
      (tied, { sign, read }) =>
        tied || sign * (read(a) - read(b));
    const deciders = [this.objective, ...this.objectives];
    this.ranked.sort((a, b) => deciders.reduce(lead(a, b), 0));
    this.ranked.forEach((row, index) => (row.rank = index / Math.max(this.ranked.length - 1, 1)));
    this.best = this.ranked[0];
    const front = new Set(this.insights.front);
    this.winners = new Set(
      this.objectives.length > 1
        ? this.rows.filter((row) => front.has(row.trial))
        : this.ranked.slice(0, 1),
    );
    // Drawn in this order, the best come out on top.
    const others = this.ranked.filter((row) => !this.winners.has(row)).reverse();
    this.layered = [
      ...this.rows.filter((row) => row.kind !== "complete"),
      ...others,
      ...this.winners,
    ];
  }

  // The values that an objective's axis should make room for.
  valuesOf(objective) {
    const finite = (rows) => rows.map(objective.read).filter(Number.isFinite);
    const complete = finite(this.ranked);
    if (complete.length >= 5 && !this.choices.outliers) return complete;
    return finite(this.rows.filter((row) => row.kind !== "failed"));
  }

  select(test) {
    for (const row of this.rows) row.selected = test(row);
  }
}
