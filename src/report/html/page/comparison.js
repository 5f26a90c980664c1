// The call tree and the verdicts of a comparison, coloured by what changed.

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
    `The mean rank's ${name}. Colour is the change of the exclusive value, and each box ` +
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

/**
 * @param {string} verdict
 * @param {string} [text]
 */
function verdictMark(verdict, text = verdict) {
  return verdict && h('span', {class: `verdict-mark ${verdict}`}, text);
}

/**
 * The rows of a comparison, below buttons that count and choose them by their verdicts.
 * @param {TableColumn[]} columns
 * @param {Row[]} rows
 */
function verdictTable(columns, rows) {
  const counts = rowsOf('verdicts');
  const chosen = new Choice('');
  keepInAddress('verdict', chosen, {
    format: (verdict) => verdict,
    parse: (text) => counts.find(({verdict}) => verdict === text)?.verdict,
  });
  const table = new SortableTable();
  const marked = columns.map((column) =>
    column.heading === 'Verdict'
      ? {...column, cell: (/** @type {Row} */ row) => verdictMark(row.verdict)}
      : column,
  );
  /** @type {(verdict: string, count: number) => HTMLElement} */
  const button = (verdict, count) => {
    const text = `${formatCount(count)} ${verdict || 'in all'}`;
    const element = h(
      'button',
      {class: 'plain-button', click: () => chosen.set(verdict)},
      verdictMark(verdict, text) || text,
    );
    element.disabled = count === 0;
    follow([chosen], () => element.setAttribute('aria-pressed', String(chosen.value === verdict)));
    return element;
  };
  return h(
    'div',
    {},
    h(
      'div',
      {class: 'controls verdict-filter', role: 'group', 'aria-label': 'Verdict'},
      button('', sum(counts.map(({count}) => count))),
      counts.map(({verdict, count}) => button(verdict, count)),
    ),
    live([chosen], () => {
      const listed = rows.filter((row) => !chosen.value || row.verdict === chosen.value);
      const unlisted =
        (counts.find((row) => row.verdict === chosen.value)?.count ?? 0) - listed.length;
      return [
        table.show(marked, listed),
        unlisted > 0 &&
          h('p', {class: 'note'}, `${formatCount(unlisted)} more changed too little to be listed.`),
      ];
    }),
  );
}
