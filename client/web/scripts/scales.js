// Axes. Each has place(value), from 0 to 1 along it and beyond for what is off the scale, and
// ticks(count), a list of {at, label, isText}.

function logTicks([low, high], count) {
  const decades = Math.log10(high / low);
  if (decades < 0.8) return d3.ticks(low, high, count);
  const stride = Math.ceil(decades / (count + 1.5));
  const mantissas = decades * 3 <= count + 1 ? [1, 2, 5] : decades * 2 <= count + 1 ? [1, 3] : [1];
  return d3
    .range(Math.floor(Math.log10(low)), Math.log10(high) + 1)
    .filter((power) => power % stride === 0)
    .flatMap((power) => mantissas.map((mantissa) => +`${mantissa}e${power}`))
    .filter((tick) => tick >= low && tick <= high);
}

function numberAxis(extent, { log = false, whole = false, step = 0 } = {}) {
  const [low, high] = extent;
  const scale = (log ? d3.scaleLog() : d3.scaleLinear()).domain(extent);
  return {
    spread: log || low === high ? 0 : Math.min(step / (high - low), 0.12),
    place(value) {
      if (low === high) return 0.5 + Math.sign(value - low);
      return log && value <= 0 ? -Infinity : scale(value);
    },
    ticks(count) {
      const values =
        low === high ? [low] : log ? logTicks(extent, count) : d3.ticks(low, high, count);
      return values
        .filter((value) => !whole || Number.isInteger(value))
        .map((value) => ({ at: this.place(value), label: formatTick(value) }));
    },
  };
}

function durationAxis(seconds) {
  const steps = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400,
  ];
  return {
    place: (value) => (seconds ? value / seconds : 0),
    ticks(count) {
      const wanted = seconds / count;
      const step =
        wanted < 1
          ? d3.tickStep(0, seconds, count)
          : (steps.find((length) => length >= wanted) ?? Math.ceil(wanted / 86400) * 86400);
      return d3
        .range(0, seconds * 1.0001, step || 1)
        .map((value) => ({ at: this.place(value), label: formatDuration(value) }));
    },
  };
}

function listAxis(values) {
  const indices = new Map(values.map((value, index) => [JSON.stringify(value), index]));
  const at = (index) => (index + 0.5) / values.length;
  return {
    isList: true,
    spread: 1 / values.length,
    place: (value) => at(indices.get(JSON.stringify(value))),
    ticks(count) {
      const stride = Math.ceil(values.length / (2 * count));
      return values
        .map((value, index) => ({
          at: at(index),
          label: formatSetting(value),
          isText: typeof value !== "number",
        }))
        .filter((tick, index) => index % stride === 0);
    },
  };
}

function parameterAxis(parameter) {
  return parameter.values ? listAxis(parameter.values) : numberAxis(parameter.extent, parameter);
}

// How far from the best the bulk of some sorted distances lies. It goes by the better half alone,
// so it holds even when most trials diverged.
function bulkOf(distances) {
  const at = (share) => distances[Math.ceil(share * (distances.length - 1))];
  return Math.min(at(0.5), 10 * at(0.2));
}

// An objective's axis runs from the best value to `reach` times as far as the bulk lies, and at
// least to `needed`. It is logarithmic where the values that matter span orders of magnitude.
function objectiveAxis(values, { sign }, reach, needed) {
  const LOG_RATIO = 10,
    withOutliers = reach === Infinity;
  const sorted = [...new Set(values)].sort((a, b) => sign * (a - b));
  if (!sorted.length) return numberAxis([0, 1]);
  const best = sorted[0];
  const mayBeLog = sign > 0 && best > 0;
  const bulk = bulkOf(sorted.map((value) => Math.abs(value - best)));
  const log = mayBeLog && (withOutliers ? sorted.at(-1) > 100 * best : bulk > LOG_RATIO * best);
  const distances = sorted.map((value) => (log ? Math.log(value / best) : Math.abs(value - best)));
  const limit = withOutliers ? Infinity : (log ? reach / 2.5 : reach) * bulkOf(distances);
  const near = sorted.filter((value, index) => distances[index] <= limit);
  return numberAxis(d3.extent([...near, needed]), { log });
}

// The winner may lie far from the bulk, if that breaks a constraint.
function valueAxis(model, objective = model.objective) {
  const reach = model.choices.outliers ? Infinity : 8;
  const winner = objective === model.objective ? model.best?.value : undefined;
  return objectiveAxis(model.valuesOf(objective), objective, reach, winner);
}

// Spreads the trials that share one of few values, the same way at every draw.
const jitter = (row, axis) => (axis.spread ?? 0) * 0.5 * (((row.trial * 0.6180339887) % 1) - 0.5);
