// Small graphics: bars, box plots and grids of colour.

/** @param {number} share from 0 to 1 */
function cssPercent(share) {
  return `${(100 * Math.min(1, Math.max(0, share || 0))).toFixed(3)}%`;
}

/** @param {[number, string][]} parts each one's share and colour */
function track(...parts) {
  return h(
    'div',
    {class: 'track'},
    parts.map(([share, color]) =>
      h('i', {style: `width: ${cssPercent(share)}; background: ${color}`}),
    ),
  );
}

/**
 * @param {number} part
 * @param {number} whole
 * @param {string} color
 */
function shareBar(part, whole, color) {
  return h('div', {class: 'share'}, track([part / whole, color]), formatShare(part, whole));
}

/**
 * @param {{label: Child, value: number, text: string}[]} items
 * @param {number} whole the value of a full bar
 * @param {string} color
 */
function barList(items, whole, color) {
  return h(
    'div',
    {class: 'bar-list'},
    items.map((item) =>
      h('div', {}, item.label, track([item.value / whole, color]), h('span', {}, item.text)),
    ),
  );
}

/**
 * From 0 at the left to the largest value at the right.
 * @param {Row} spread
 */
function boxPlot({min, q1, median, q3, max, present}) {
  const stretch = (/** @type {number} */ from, /** @type {number} */ to) =>
    `left: ${cssPercent(from / max)}; width: ${cssPercent((to - from) / max)}`;
  const plot = h(
    'div',
    {class: 'box-plot'},
    max > 0 && [
      h('i', {class: 'whisker', style: stretch(min, max)}),
      h('i', {class: 'box', style: stretch(q1, q3)}),
      h('i', {class: 'median', style: `left: ${cssPercent(median / max)}`}),
    ],
  );
  return addTooltip(plot, () => [
    `Exclusive values of the ${formatNoun(present, locationNoun())} that have it`,
    `The median is ${formatMetric(median)}`,
    `Half lie from ${formatMetric(q1)} to ${formatMetric(q3)}`,
    `All lie from ${formatMetric(min)} to ${formatMetric(max)}`,
  ]);
}

/** @param {string[]} texts spread from left to right */
function axisEnds(...texts) {
  return h(
    'div',
    {class: 'ends'},
    texts.map((text) => h('span', {}, text)),
  );
}

/**
 * Upright bars. No bar above 0 is too low to see, since a lone outlier is what one looks for.
 * @param {number[]} values
 * @param {(index: number) => string[]} describe
 */
function barChart(values, describe) {
  const most = largest(values);
  const bars = values.map((value, index) =>
    addTooltip(
      h('div', {}, value > 0 && h('i', {style: `height: max(2px, ${cssPercent(value / most)})`})),
      () => describe(index),
    ),
  );
  const element = h('div', {class: values.length > 64 ? 'bars dense' : 'bars'}, bars);
  return addCellKeys(element, {columns: values.length, rows: 1, describe});
}

/**
 * An element that is divided evenly.
 * @typedef {object} Cells
 * @property {number} columns
 * @property {number} rows
 * @property {(column: number, row: number) => (string | false)[]} describe
 * @property {(column: number, row: number) => void} [choose]
 */

/**
 * Lets the arrow keys, Home and End read the cells, and Enter choose one.
 * @param {HTMLElement} element
 * @param {Cells} cells
 */
function addCellKeys(element, {columns, rows, describe, choose}) {
  /** @type {Record<string, number[] | undefined>} */
  const steps = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
    Home: [-columns, 0],
    End: [columns, 0],
  };
  let [column, row] = [0, 0];
  const move = (/** @type {number[]} */ [right, down]) => {
    column = Math.max(0, Math.min(columns - 1, column + right));
    row = Math.max(0, Math.min(rows - 1, row + down));
    for (const [name, value] of Object.entries({column, row, columns, rows})) {
      element.style.setProperty(`--${name}`, String(value));
    }
    const {left, top, width, height} = element.getBoundingClientRect();
    const [x, y] = [left + (width * (column + 0.5)) / columns, top + (height * (row + 1)) / rows];
    showTooltip(describe(column, row), x, y - 12);
  };
  element.classList.add('cells');
  element.tabIndex = rows > 0 ? 0 : -1;
  element.setAttribute('role', 'application');
  element.setAttribute('aria-label', 'Chart; the arrow keys read its values');
  element.addEventListener('focus', () => element.matches(':focus-visible') && move([0, 0]));
  element.addEventListener('blur', hideTooltip);
  element.addEventListener('keydown', (event) => {
    const step = steps[event.key];
    if (step && !event.altKey && !event.metaKey) {
      event.preventDefault();
      move(step);
    } else if (event.key === 'Enter') {
      choose?.(column, row);
    }
  });
  return element;
}

/**
 * A cell a pixel, stretched to fill its parent.
 * @param {Cells & {level: (column: number, row: number) => number}} grid with heatColor()'s levels
 */
function heatGrid({columns, rows, level, describe, choose}) {
  const canvas = h('canvas', {class: 'grid', width: columns, height: rows});
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      context.fillStyle = heatColor(level(column, row) || 0);
      context.fillRect(column, row, 1, 1);
    }
  }
  /** @type {(event: MouseEvent) => [number, number]} */
  const cellAt = (event) => [
    Math.max(0, Math.min(columns - 1, Math.floor((columns * event.offsetX) / canvas.clientWidth))),
    Math.max(0, Math.min(rows - 1, Math.floor((rows * event.offsetY) / canvas.clientHeight))),
  ];
  canvas.addEventListener('click', (event) => choose?.(...cellAt(event)));
  addTooltip(canvas, (event) => describe(...cellAt(event)));
  return addCellKeys(h('div', {class: 'grid'}, canvas), {columns, rows, describe, choose});
}
