// What all plots draw on: labels in SVG, and marks on a canvas, which stays quick with many
// thousands. Pointing at a mark shows its trial, and a click opens it.

const LETTER_WIDTH = 6.6;

function showTooltip(event, row, model) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !row;
  if (!row) return;
  const results = model.objectives.map(({ metric, read }) => [metric, formatValue(read(row))]);
  const params = Object.entries(row.params)
    .slice(0, 20)
    .map(([name, value]) => [name, formatSetting(value)]);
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
