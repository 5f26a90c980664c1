// Charts with axes, drawn by uPlot.

const CHART_HEIGHT = 280;

/**
 * @param {string} label
 * @param {(value: number) => string} format
 * @returns {uPlot.Axis}
 */
function chartAxis(label, format) {
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const line = {stroke: () => themeColor('--rule'), width: 1};
  return {
    label,
    font,
    labelFont: font,
    labelSize: 20,
    stroke: () => themeColor('--muted'),
    grid: line,
    ticks: line,
    values: (_, ticks) => ticks.map((tick) => (tick === null ? '' : format(tick))),
  };
}

/**
 * A chart as wide as its place. Dragging zooms, and a double click zooms out.
 * @param {Partial<uPlot.Options> & {series: uPlot.Series[]}} options
 * @param {(number | null)[][]} data x, then each series
 * @param {(index: number) => (string | false)[]} describe
 */
function chart(options, data, describe) {
  const element = h('div', {class: 'chart'});
  const plot = new uPlot(
    {width: 600, height: CHART_HEIGHT, legend: {show: false}, ...options},
    /** @type {uPlot.AlignedData} */ (data),
    element,
  );
  new ResizeObserver(() =>
    plot.setSize({width: element.clientWidth, height: CHART_HEIGHT}),
  ).observe(element);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw());
  addTooltip(plot.over, () =>
    typeof plot.cursor.idx === 'number' ? describe(plot.cursor.idx) : [],
  );
  return element;
}
