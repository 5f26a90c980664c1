// The call tree of a comparison, coloured by what changed.

/**
 * @param {number} before
 * @param {number} after
 */
function describeChange(before, after) {
  if (before === 0 || after === 0) {
    return before === after ? 'unchanged' : before === 0 ? 'new' : 'vanished';
  }
  return formatChange(100 * (after / before - 1), '%');
}

/**
 * @param {number} widthChoice the position in the menu of widths
 * @param {number} limit the change that gets the strongest colour
 * @returns {IcicleView}
 */
function comparisonView(widthChoice, limit) {
  const [before, after] = [numbersOf('tree_before'), numbersOf('tree_after')];
  const [allBefore, allAfter] = [sumUpwards(before), sumUpwards(after)];
  const own = [before.map((value, node) => Math.max(value, after[node])), before, after][
    widthChoice
  ];
  /** @type {(from: number, to: number) => string} */
  const fromTo = (from, to) =>
    `${formatMetric(from)} to ${formatMetric(to)} (${describeChange(from, to)})`;
  return {
    own,
    color: (node) => changeColor(heighten((after[node] - before[node]) / limit)),
    value: (node) => describeChange(allBefore[node], allAfter[node]),
    describe: (node) => [
      `Inclusive: ${fromTo(allBefore[node], allAfter[node])}`,
      node !== TREE.top && `Exclusive: ${fromTo(before[node], after[node])}`,
    ],
    describeMatches: (width) => `${formatShare(width, sum(own))} of the width`,
  };
}

/** @param {number} level from -1 to 1 */
function changeColor(level) {
  const color = level < 0 ? 'var(--less)' : 'var(--more)';
  return `color-mix(in srgb, ${color}  ${cssPercent(Math.abs(level))}, var(--rule))`;
}

function addComparisonTree() {
  const [before, after] = [numbersOf('tree_before'), numbersOf('tree_after')];
  if (before.length === 0) {
    return;
  }
  // Without a floor, the noise between two equal runs would get the strongest colours.
  const floor = Math.max(sum(before), sum(after)) / 100;
  const limit = Math.max(
    floor,
    largest(after.map((value, node) => Math.abs(value - before[node]))),
  );
  const {name, unit} = METRICS[0];
  const icicle = new Icicle();
  const width = new Choice(0);
  addSection(
    'tree',
    'Call tree',
    `The mean location's ${name}. Colour is the change of the exclusive value, and each box ` +
      'names that of the inclusive one. Click to zoom.',
    h(
      'div',
      {class: 'controls'},
      menu('Width', ['the larger side', 'before', 'after'], width),
      icicle.controls,
    ),
    icicle.elements,
    rampLegend(
      formatChange(-limit, unit),
      formatChange(limit, unit),
      heightenedRamp(-1, changeColor),
    ),
  );
  follow([width], () => icicle.show(comparisonView(width.value, limit)));
}
