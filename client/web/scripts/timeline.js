// When each trial ran, in as many lanes as ran at once.

function drawTimeline(card, model) {
  const { spans, total } = workingTimes(model);
  card.section.hidden = !spans.size;
  if (!spans.size) return;
  const laneEnds = [];
  const bars = [...spans].map(([row, [start, end]]) => {
    const free = laneEnds.findIndex((laneEnd) => laneEnd <= start),
      lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = end;
    return { row, start, end, lane };
  });
  const lanes = laneEnds.length,
    pitch = Math.min(22, 260 / lanes);
  const x = durationAxis(total),
    y = { ticks: () => [] };
  const plot = new Plot(card.slots(1)[0], model, {
    x,
    y,
    xTitle: "working time",
    height: lanes * pitch + 48,
  });
  for (const bar of bars) {
    bar.left = plot.across(x.place(bar.start));
    bar.width = plot.across(x.place(bar.end)) - bar.left;
    Object.assign(plot.context, {
      fillStyle: plot.colourOf(bar.row),
      globalAlpha: bar.row.selected ? 1 : 0.12,
    });
    const width = Math.max(bar.width - (bar.width > 3), 0.7);
    plot.context.fillRect(bar.left, plot.top + 2 + bar.lane * pitch, width, pitch * 0.85);
  }
  plot.rowAt = (across, down) => {
    const lane = Math.floor((down - plot.top - 2) / pitch);
    return bars.find(
      (bar) => bar.lane === lane && across >= bar.left - 1 && across <= bar.left + bar.width + 1,
    )?.row;
  };
  card.note(...legend(model, [...spans.keys()]));
}
