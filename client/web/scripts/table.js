// The selected trials, a page at a time. A heading sorts them, and a row opens its trial.

const ROWS_ON_A_PAGE = 20;

function tableColumns(model) {
  const constraints = (model.study.spec.constraints ?? []).map(({ metric }) => metric);
  const metrics = new Set([...model.objectives.map(({ metric }) => metric), ...constraints]);
  return [
    { key: "trial", title: "trial", read: (row) => row.trial },
    { key: "state", title: "state", read: (row) => row.kind, show: chip },
    ...[...metrics].map((metric) => ({
      key: `metrics.${metric}`,
      title: metric,
      isResult: true,
      read: (row) => metricOf(row, metric),
    })),
    ...model.parameters.map(({ name, read }) => ({
      key: `params.${name}`,
      title: name,
      read,
      show: formatSetting,
    })),
    { key: "step", title: "step", read: (row) => row.step },
    {
      key: "seconds",
      title: "time",
      read: (row) => row.seconds,
      show: (time) => (time === undefined ? "–" : formatDuration(time)),
    },
  ];
}

// Missing values go last either way. By a result, so do trials that cannot win, such as pruned ones.
function sortRows(rows, column, direction) {
  const keyed = rows.map((row) => {
    const value = column.read(row),
      isNumber = typeof value === "number";
    const tier =
      value === undefined || Number.isNaN(value)
        ? 3
        : !isNumber
          ? 2
          : +(!!column.isResult && row.kind !== "complete");
    return { row, tier, key: isNumber ? value : spell(value) };
  });
  keyed.sort(
    (a, b) =>
      a.tier - b.tier || direction * d3.ascending(a.key, b.key) || a.row.rank - b.row.rank || 0,
  );
  return keyed.map(({ row }) => row);
}

function drawTable(card, model) {
  const { choices, objective } = model,
    columns = tableColumns(model);
  const isValid = columns.some(({ key }) => key === choices.order?.key);
  const order = isValid
    ? choices.order
    : { key: `metrics.${objective.metric}`, direction: objective.sign };
  const rows = sortRows(
    model.rows.filter((row) => row.selected),
    columns.find(({ key }) => key === order.key),
    order.direction,
  );
  if (!rows.length) return card.sayEmpty("No trials.");
  const choose = (change) => () => {
    Object.assign(choices, change);
    drawTable(card, model);
  };
  const page = Math.min(choices.page, Math.ceil(rows.length / ROWS_ON_A_PAGE) - 1);
  const first = page * ROWS_ON_A_PAGE,
    shown = rows.slice(first, first + ROWS_ON_A_PAGE);

  const heading = ({ key, title }) => {
    const isSorted = key === order.key;
    const onclick = choose({ order: { key, direction: isSorted ? -order.direction : 1 }, page: 0 });
    const ariaSort = !isSorted ? null : order.direction > 0 ? "ascending" : "descending";
    return element("th", { ariaSort }, element("button", { onclick }, title));
  };
  const line = (row) =>
    element(
      "tr",
      {
        className: model.winners.has(row) ? "best" : "",
        tabIndex: 0,
        onclick: () => openDetails(row.trial),
        onkeydown: ({ key }) => key === "Enter" && openDetails(row.trial),
      },
      columns.map(({ read, show = formatValue }) => element("td", {}, show(read(row)))),
    );

  card.body.replaceChildren(
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, columns.map(heading))),
      element("tbody", {}, shown.map(line)),
    ),
  );
  card.note(
    `${formatCount(first + 1)}–${formatCount(first + shown.length)} of ${formatCount(rows.length)}`,
    element("button", { disabled: !page, onclick: choose({ page: page - 1 }) }, "Previous"),
    element(
      "button",
      { disabled: first + shown.length === rows.length, onclick: choose({ page: page + 1 }) },
      "Next",
    ),
  );
}
