// The panel for one trial: its exact values, its curve, its command and the end of its log.

function detailSections(row, details) {
  const exact = (object) =>
    definitions(Object.entries(object).map(([name, value]) => [name, spell(value)]));
  const block = (text) => text && element("pre", {}, text);
  const sections = [
    ["Error", block(row.error)],
    ["Parameters", exact(row.params)],
    ["Metrics", row.metrics && exact(row.metrics)],
    ["Curve", row.curve.length && element("div", { className: "plot" })],
    ["Command", block(details?.command)],
    ["Files", block(details?.dir)],
    [
      "Log",
      details
        ? block(details.log)
        : quiet(`Not in this report. See: hpsctl logs STUDY ${row.trial}`),
    ],
  ];
  return sections
    .filter(([, body]) => body)
    .flatMap(([title, body]) => [element("h3", {}, title), body]);
}

async function drawDetails(source, model) {
  const number = model.choices.opened,
    panel = byId("details");
  const row = model.rows.find((each) => each.trial === number);
  const hasOutput = model.study.spec.command || model.study.spec.trainer;
  const details =
    row && hasOutput ? await source.details(number).catch(({ message }) => ({ log: message })) : {};
  if (model.choices.opened !== number) return;
  panel.hidden = !row;
  if (!row) return;
  const heading = element(
    "h2",
    {},
    `Trial ${number}`,
    chip(row.kind),
    row.seconds === undefined ? null : quiet(formatDuration(row.seconds)),
    element(
      "span",
      { className: "note" },
      element("button", { onclick: () => openDetails(null) }, "Close"),
    ),
  );
  const { scrollTop } = panel;
  panel.replaceChildren(heading, ...detailSections(row, details));
  if (row.curve.length) drawCurvesOf(panel.querySelector(".plot"), model, [row], 200);
  panel.scrollTop = scrollTop;
}
