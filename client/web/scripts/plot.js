// A surface with two axes, for dots and lines.

const PADDING = 9; // between the ends of a scale and the frame, where off-scale marks go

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
    const letters = Math.floor(room / ticks.length / LETTER_WIDTH);
    let takenUpTo = -Infinity;
    for (const tick of ticks) {
      const x = this.across(tick.at),
        label = fitTick(tick, letters),
        reach = (label.length * LETTER_WIDTH) / 2;
      if (!this.x.isList) this.rule(x, this.top, x, this.bottom);
      if (!tick.isText && x - reach < takenUpTo) continue;
      this.label(x, this.bottom + 11, label);
      takenUpTo = x + reach + LETTER_WIDTH / 2;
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
