// Numbers, values and times as people read them.

function formatNumber(number, digits) {
  const size = Math.abs(number);
  if (size >= 1e9 || (size < 1e-3 && size > 0)) {
    return d3.format(".3~e")(number).replace("e+", "e");
  }
  return String(size >= 10 ** digits ? Math.round(number) : +number.toPrecision(digits));
}

// Ticks may lie close together, so they keep all their digits.
function formatTick(number) {
  const isPlain = !number || (Math.abs(number) >= 1e-3 && Math.abs(number) < 1e7);
  return d3
    .format(isPlain ? ".12~r" : ".11~e")(number)
    .replace("e+", "e");
}

// The exact form, which also tells listed values apart.
const spell = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function formatValue(value) {
  if (value === undefined || Number.isNaN(value)) return "–";
  return typeof value === "number"
    ? formatNumber(value, Number.isInteger(value) ? 9 : 5)
    : spell(value);
}

// A number that someone may have typed is never rounded: 0.999999 is another setting than 1.
function formatSetting(value) {
  if (typeof value !== "number") return formatValue(value);
  if (Number.isInteger(value)) return spell(value);
  return +value.toPrecision(10) === value ? formatTick(value) : formatValue(value);
}

function formatDuration(seconds) {
  if (seconds < 59.5) return `${+seconds.toPrecision(seconds < 10 ? 2 : 3)}s`;
  const units = [
    [86400, "d"],
    [3600, "h"],
    [60, "m"],
    [1, "s"],
  ];
  const whole = Math.round(seconds);
  const first = units.findIndex(([length]) => whole >= length);
  const [[large, largeName], [small, smallName]] = units.slice(first);
  const rest = Math.floor((whole % large) / small);
  return `${Math.floor(whole / large)}${largeName}${rest ? ` ${rest}${smallName}` : ""}`;
}

const formatCount = d3.format(",");

// Leaves out the middle, since names in a list often differ only at their ends.
function shorten(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  const kept = Math.max(length - 1, 2),
    tail = Math.ceil(kept / 2);
  return [...letters.slice(0, kept - tail), "…", ...letters.slice(-tail)].join("");
}

// Part of a number would read as another number.
const fitTick = ({ label, isText }, length) => (isText ? shorten(label, length) : label);
