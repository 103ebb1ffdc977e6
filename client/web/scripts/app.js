// Holds the source, the user's choices and the model, and redraws the views when any changes.

const REFRESH_MILLISECONDS = 1000;
const FRAME_MILLISECONDS = 12;

const VIEWS = Object.entries({
  pareto: drawPareto,
  "by-trial": drawByTrial,
  "by-time": drawByTime,
  curves: drawCurves,
  importance: drawImportance,
  parallel: drawParallel,
  slices: drawSlices,
  timeline: drawTimeline,
  table: drawTable,
}).map(([id, draw]) => [new Card(id), draw]);

const app = { source: null, choices: null, model: null, drawing: null };

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function adopt(source) {
  const outliers = byId("outliers").checked;
  Object.assign(app, { source, choices: { objective: 0, outliers, brushes: new Map(), page: 0 } });
}

function setOptions(select, names, chosen) {
  if (JSON.stringify(names) !== JSON.stringify([...select.options].map((option) => option.value))) {
    select.replaceChildren(...names.map((name) => element("option", { value: name }, name)));
  }
  select.value = chosen;
}

function drawControls(model) {
  const selected = model.rows.filter((row) => row.selected).length;
  byId("clear").hidden = !model.choices.brushes.size;
  byId("clear").textContent = `${formatCount(selected)} selected · clear`;
  byId("objective").hidden = model.objectives.length < 2;
  setOptions(
    byId("objective"),
    model.objectives.map(({ metric }) => metric),
    model.objective.metric,
  );
}

function* drawAll(model) {
  applyBrushes(model);
  drawControls(model);
  drawSummary(model);
  for (const [card, draw] of VIEWS) {
    const parts = draw(card, model);
    if (parts?.next) yield* parts;
    yield;
  }
}

// Draws for a frame's time and then lets the browser in, so that a large study never freezes it.
async function redraw() {
  if (!app.source?.study) return;
  document.querySelector("main").hidden = false;
  document.body.ariaBusy = "true";
  app.model = new Model(app.source, app.choices);
  const drawing = (app.drawing = drawAll(app.model));
  let start = performance.now();
  while (app.drawing === drawing && !app.choices.isDragging && !drawing.next().done) {
    if (performance.now() - start < FRAME_MILLISECONDS) continue;
    await pause(0);
    start = performance.now();
  }
  if (app.drawing === drawing) document.body.ariaBusy = "false";
}

function openDetails(number) {
  app.choices.opened = number;
  byId("tooltip").hidden = true;
  byId("details").scrollTop = 0;
  drawDetails(app.source, app.model);
}

function choose(change) {
  Object.assign(app.choices, change);
  redraw();
}

async function refresh() {
  const names = await fetchFeed("studies");
  const wanted = decodeURIComponent(location.hash.slice(1));
  const name = [wanted, app.source?.name, names.at(-1)].find((each) => names.includes(each));
  document.querySelector("main").hidden ||= !name;
  if (!name) throw new Error("There are no studies yet. Start one with: hpsctl submit space.json");
  setOptions(byId("studies"), names, name);
  byId("studies").hidden = names.length < 2;
  byId("name").hidden = names.length > 1;
  if (name !== app.source?.name) adopt(new LiveSource(name));
  const openedWasUnfinished = app.source.trials?.some(
    (t) => t.trial === app.choices.opened && isUnfinished(t),
  );
  if (await app.source.refresh()) await redraw();
  else drawSummary(Object.assign(app.model, { study: app.source.study }));
  if (openedWasUnfinished || app.choices.opened == null) await drawDetails(app.source, app.model);
  if (await app.source.refreshInsights()) await redraw();
}

// The pause grows with the work, so that an open tab takes little from the trials.
async function followLive() {
  for (;;) {
    const start = performance.now();
    let problem = "";
    if (!document.hidden && !app.choices?.isDragging) {
      await refresh().catch((error) => {
        problem =
          error instanceof TypeError
            ? "The dashboard has ended. Start it again with: hpsctl dashboard"
            : error.message;
      });
    }
    Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
    const rest = Math.max(REFRESH_MILLISECONDS, 4 * (performance.now() - start));
    await Promise.race([pause(rest), new Promise((resolve) => (onhashchange = resolve))]);
  }
}

byId("studies").onchange = ({ target }) => (location.hash = encodeURIComponent(target.value));
byId("objective").onchange = ({ target }) =>
  choose({ objective: target.selectedIndex, order: null });
byId("outliers").onchange = ({ target }) => choose({ outliers: target.checked });
byId("clear").onclick = () => choose({ brushes: new Map() });
onkeydown = ({ key }) => key === "Escape" && app.model && openDetails(null);
onresize = redraw;
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;

const embedded = JSON.parse(byId("data").textContent);
if (embedded) {
  byId("freshness").textContent =
    `as of ${d3.timeFormat("%Y-%m-%d %H:%M")(embedded.written * 1000)}`;
  adopt(new ReportSource(embedded));
  redraw();
} else {
  followLive();
}
