// What the locations were doing over the course of a traced run.

/** @typedef {{region: number, label: string, color: string, seconds: number[]}} ActivityLayer */

// Each list goes from the heaviest region to the lightest that is told apart.
const PROGRAM_COLORS = ['#1f6fae', '#74bdea', '#1a9a7a', '#a5d9c7', '#8d7cc2'];
const MPI_COLORS = ['#e69f00', '#c9530c', '#f6d58a', '#8a5a14'];

/** From the bottom up: the program, then MPI. Each ends in the regions that have no own colour. */
function activityLayers() {
  const regions = rowsOf('timeline').map((row) => row.region);
  const bins = numbersOf('timeline_seconds').length / regions.length;
  const total = sum(numbersOf('timeline_seconds'));
  /** @type {(label: string, color: string) => ActivityLayer} */
  const rest = (label, color) => ({region: NONE, label, color, seconds: new Array(bins).fill(0)});
  const program = {colors: PROGRAM_COLORS, layers: [rest('other regions', '#9aa3ad')]};
  const mpi = {colors: MPI_COLORS, layers: [rest('other MPI', '#d9a98c')]};
  regions.forEach((region, position) => {
    const seconds = numbersOf('timeline_seconds').slice(position * bins, (position + 1) * bins);
    const {colors, layers} = NAMES[region]?.family === MPI_FAMILY ? mpi : program;
    const last = layers.length - 1;
    if (region !== NONE && colors[last] && sum(seconds) > 0.002 * total) {
      layers.splice(last, 0, {region, label: NAMES[region].label, color: colors[last], seconds});
    } else {
      seconds.forEach((value, bin) => (layers[last].seconds[bin] += value));
    }
  });
  return [...program.layers, ...mpi.layers].filter(({seconds}) => sum(seconds) > 0);
}

/**
 * @param {ActivityLayer[]} layers
 * @param {number} step the seconds of a bin
 */
function activityChart(layers, step) {
  const bins = layers[0].seconds.length;
  const whole = step * RUN.threads;
  const edges = range(bins + 1);
  // The taller stacks are painted first. The last edge repeats the last bin, to close its step.
  const stacks = layers.map((_, top) =>
    edges.map(
      (edge) =>
        (100 *
          sum(layers.slice(0, top + 1).map(({seconds}) => seconds[Math.min(edge, bins - 1)]))) /
        whole,
    ),
  );
  const paths = uPlot.paths.stepped?.({align: 1});
  const fills = layers.map(({color}) => ({fill: color, width: 0, paths, points: {show: false}}));
  return chart(
    {
      series: [{}, ...fills.reverse()],
      scales: {x: {time: false}, y: {range: [0, 100]}},
      cursor: {
        y: false,
        points: {show: false},
        dataIdx: (self) =>
          Math.max(
            0,
            Math.min(bins - 1, Math.floor(self.posToVal(self.cursor.left ?? 0, 'x') / step)),
          ),
      },
      axes: [
        {
          ...chartAxis('time since the start', (value) => formatQuantity(value, 's')),
          space: 80,
          size: 34,
        },
        chartAxis(`share of ${threadNoun()}s`, (value) => `${value}%`),
      ],
    },
    [edges.map((edge) => edge * step), ...stacks.reverse()],
    (bin) => [
      `${formatQuantity(bin * step, 's')} to ${formatQuantity((bin + 1) * step, 's')}`,
      ...layers
        .map(
          ({label, seconds}) =>
            seconds[bin] > 0.001 * whole && `${formatShare(seconds[bin], whole)} ${label}`,
        )
        .reverse(),
    ],
  );
}

function addActivity() {
  if (sum(numbersOf('timeline_seconds')) === 0) {
    return;
  }
  const layers = activityLayers();
  const [step] = numbersOf('timeline_step');
  addSection(
    'activity',
    'Activity',
    `Which region the ${threadNoun()}s were in, in steps of ${formatQuantity(step, 's')}. ` +
      'Drag to zoom; double-click to zoom out.',
    activityChart(layers, step),
    h(
      'div',
      {class: 'legend'},
      layers.map(({region, label, color}) =>
        region === NONE ? h('span', {}, swatch(color), label) : regionButton(region, color),
      ),
    ),
  );
}
