// The frame that all plots share: axes in SVG, and marks on a canvas, which stays quick with many
// thousands. Pointing at a mark shows its trial, and a click opens it.

const LETTER_WIDTH = 6.6;
const PADDING = 9; // between the ends of a scale and the frame, where off-scale marks go

// The colour of each row: by rank if complete, else by kind.
function palette(model) {
  const SHADES = 24;
  const ramp = d3.piecewise(
    d3.interpolateLab,
    d3.range(4).map((index) => colour(`rank-${index}`)),
  );
  const shades = d3.quantize(ramp, SHADES);
  const kinds = Object.fromEntries(
    ["best", "pruned", "failed", "running", "infeasible"].map((k) => [k, colour(k)]),
  );
  return (row) => {
    if (model.winners.has(row)) return kinds.best;
    if (row.kind === "complete") return shades[Math.round(row.rank * (SHADES - 1))];
    return kinds[row.kind] ?? kinds.pruned;
  };
}

function legend(model, rows) {
  const kinds = new Set(rows.map((row) => row.kind));
  const others = ["pruned", "infeasible", "failed", "running"].filter((kind) => kinds.has(kind));
  return [
    model.winners.size && legendKey("best", model.objectives.length > 1 ? "Pareto set" : "best"),
    kinds.has("complete") && legendKey("ramp", "better"),
    ...others.map((kind) => legendKey(kind)),
  ];
}

function showTooltip(event, row, model) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !row;
  if (!row) return;
  const results = model.objectives.map(({ metric, read }) => [metric, formatValue(read(row))]);
  const params = Object.entries(row.params)
    .slice(0, 20)
    .map(([name, value]) => [name, formatValue(value)]);
  tooltip.replaceChildren(
    element("b", {}, `Trial ${row.trial} `),
    chip(row.kind),
    definitions(results),
    definitions(params),
  );
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsRight = event.clientX + width + 30 < innerWidth;
  tooltip.style.left = `${fitsRight ? event.clientX + 14 : event.clientX - width - 14}px`;
  tooltip.style.top = `${Math.max(0, Math.min(event.clientY + 14, innerHeight - height - 4))}px`;
}

// Replaces what is in `slot`. A view sets `rowAt(x, y)` to make its marks answer the pointer.
class Surface {
  constructor(slot, model, height, width = slot.clientWidth) {
    Object.assign(this, { model, width, height, colourOf: palette(model), rowAt: () => null });
    const canvas = element("canvas", {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
      style: `width: ${width}px; height: ${height}px`,
    });
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.lineJoin = "round";
    this.svg = d3.create("svg").attr("width", width).attr("height", height);
    slot.style.height = `${height}px`;
    slot.replaceChildren(this.svg.node(), canvas);
    const pointed = (event) => {
      const box = canvas.getBoundingClientRect();
      return this.rowAt(event.clientX - box.left, event.clientY - box.top);
    };
    slot.onmousemove = (event) => {
      const row = pointed(event);
      slot.style.cursor = row ? "pointer" : "";
      showTooltip(event, row, model);
    };
    slot.onmouseleave = (event) => showTooltip(event, null);
    slot.onclick = (event) => pointed(event) && openDetails(pointed(event).trial);
  }

  label(x, y, text, anchor = "middle") {
    return this.svg
      .append("text")
      .attr("x", x)
      .attr("y", y)
      .attr("dy", "0.32em")
      .attr("text-anchor", anchor)
      .text(text);
  }

  rule(x1, y1, x2, y2) {
    const crisp = (position) => Math.round(position) + 0.5;
    this.svg
      .append("line")
      .attr("x1", crisp(x1))
      .attr("y1", crisp(y1))
      .attr("x2", crisp(x2))
      .attr("y2", crisp(y2));
  }

  stroke(points, style, width, alpha = 1, curve = d3.curveLinear) {
    Object.assign(this.context, { strokeStyle: style, lineWidth: width, globalAlpha: alpha });
    this.context.beginPath();
    d3
      .line()
      .curve(curve)
      .defined(([x, y]) => Number.isFinite(x + y))
      .context(this.context)(points);
    this.context.stroke();
  }
}

class Plot extends Surface {
  constructor(slot, model, { x, y, xTitle, yTitle, height = 260 }) {
    super(slot, model, height);
    const yTicks = y.ticks(height / 50);
    const labelWidth = LETTER_WIDTH * (d3.max(yTicks, ({ label }) => label.length) ?? 0);
    Object.assign(this, { x, y, marks: [], top: 6, bottom: height - 38, right: this.width - 8 });
    this.left = labelWidth + (yTitle ? 26 : 8);
    for (const { at, label } of yTicks) {
      this.rule(this.left, this.down(at), this.right, this.down(at));
      this.label(this.left - 6, this.down(at), label, "end");
    }
    this.drawXAxis(xTitle);
    if (yTitle) {
      this.label(0, 0, shorten(yTitle, 30))
        .classed("title", true)
        .attr("transform", `translate(7, ${(this.top + this.bottom) / 2}) rotate(-90)`);
    }
    this.rowAt = this.nearest;
  }

  drawXAxis(title) {
    const room = this.right - this.left,
      ticks = this.x.ticks(Math.max(room / 75, 3));
    const letters = this.x.isList ? Math.floor(room / ticks.length / LETTER_WIDTH) : Infinity;
    for (const { at, label } of ticks) {
      if (!this.x.isList) this.rule(this.across(at), this.top, this.across(at), this.bottom);
      this.label(this.across(at), this.bottom + 11, shorten(label, letters));
    }
    this.label(
      this.left + room / 2,
      this.bottom + 29,
      shorten(title, Math.floor(room / LETTER_WIDTH)),
    ).classed("title", true);
  }

  across(share) {
    return this.left + PADDING + share * (this.right - this.left - 2 * PADDING);
  }

  down(share) {
    return this.bottom - PADDING - share * (this.bottom - this.top - 2 * PADDING);
  }

  // Lines run out of the frame where their values leave the scale.
  line(values, ...style) {
    const bounded = (share) => Math.max(-50, Math.min(50, share));
    const points = values.map(([x, y]) => [
      this.across(bounded(this.x.place(x))),
      this.down(bounded(this.y.place(y))),
    ]);
    this.context.save();
    this.context.beginPath();
    this.context.rect(this.left, this.top, this.right - this.left, this.bottom - this.top);
    this.context.clip();
    this.stroke(points, ...style);
    this.context.restore();
    return points;
  }

  // A dot for each row. One that is off the scale becomes an arrowhead on that edge, and a failed
  // trial a cross on the side of the worst values.
  dots(rows, xOf, yOf, worstSide = this.model.objective.sign) {
    const radius = rows.length > 3000 ? 1.3 : rows.length > 400 ? 2.2 : 3.2;
    const edge = (share) => (share < -1e-9 ? -1 : share > 1 + 1e-9 ? 1 : 0);
    const inside = (share) => Math.max(0, Math.min(1, share));
    const marks = [];
    for (const row of [
      ...rows.filter((each) => !each.selected),
      ...rows.filter((each) => each.selected),
    ]) {
      const x = this.x.place(xOf(row));
      const y = row.kind === "failed" ? 2 * worstSide : this.y.place(yOf(row));
      if (Number.isNaN(x) || Number.isNaN(y)) continue;
      const off = [edge(x), -edge(y)];
      marks.push({
        row,
        off,
        x: this.across(inside(x) + jitter(row, this.x)) + off[0] * 6,
        y: this.down(inside(y)) + off[1] * 6,
      });
    }
    for (const mark of uncovered(marks, radius < 2 ? 2 : 0.5)) {
      this.drawMark(mark, this.model.winners.has(mark.row) ? Math.max(radius + 1.3, 3) : radius);
      if (mark.row.selected) this.marks.push(mark);
    }
  }

  drawMark({ row, x, y, off: [offX, offY] }, radius) {
    const { context } = this;
    context.globalAlpha = !row.selected ? 0.07 : row.kind === "pruned" ? 0.6 : 0.9;
    context.fillStyle = this.colourOf(row);
    if (radius < 2) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    context.beginPath();
    if (row.kind === "failed") {
      for (const slant of [-radius, radius]) {
        context.moveTo(x - radius, y - slant);
        context.lineTo(x + radius, y + slant);
      }
      Object.assign(context, { strokeStyle: context.fillStyle, lineWidth: 1.4 });
      return context.stroke();
    }
    if (offX || offY) {
      const angle = Math.atan2(offY, offX);
      for (const turn of [0, 2.1, 4.2]) {
        context.lineTo(
          x + 1.2 * radius * Math.cos(angle + turn),
          y + 1.2 * radius * Math.sin(angle + turn),
        );
      }
    } else {
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    context.fill();
  }

  nearest(x, y) {
    let found = null,
      least = 12;
    for (const mark of this.marks) {
      const distance = Math.hypot(mark.x - x, mark.y - y);
      if (distance <= least) [found, least] = [mark.row, distance];
    }
    return found;
  }
}

// Leaves out each mark that a later one, within the same square of so many pixels, would cover.
function uncovered(marks, pixels) {
  const taken = new Set();
  const isFirstThere = ({ x, y }) =>
    taken.size < taken.add(Math.round(x / pixels) * 4096 + Math.round(y / pixels)).size;
  return marks.reverse().filter(isFirstThere).reverse();
}

// Lines cost far more than dots. Of too many rows, this keeps the last (the best) and an even
// sample of the others.
function thin(rows, most) {
  if (rows.length <= most) return rows;
  const top = Math.floor(most / 4),
    stride = (rows.length - top) / (most - top);
  return [
    ...d3.range(most - top).map((index) => rows[Math.floor(index * stride)]),
    ...rows.slice(-top),
  ];
}

function thinningNote(shown, all) {
  return (
    shown.length < all.length && `${formatCount(shown.length)} of ${formatCount(all.length)} drawn`
  );
}
