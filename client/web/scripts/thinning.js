// What is left undrawn, so that a study of any size draws in a few frames.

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
