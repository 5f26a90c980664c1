// The heat map of ranks, or of a single rank's threads, by regions, and what marks each cluster.

const HEAT_COLUMNS = rowsOf('heat_columns').map((column, index) => Object.assign(column, {index}));
const HEAT_ROWS = 16;
const HEAT_ROW_HEIGHT = 20;
const FIRST_RANGES = 8;

/** The heat map has the first regions of the table. */
function heatRegionCount() {
  return numbersOf('heat').length / HEAT_COLUMNS.length / METRICS.length;
}

/**
 * The mean exclusive value of the chosen metric.
 * @param {Row} column
 * @param {number} position in the table of regions
 */
function heatValue(column, position) {
  const layer = column.index * METRICS.length + chosenMetric.value;
  return numbersOf('heat')[layer * heatRegionCount() + position];
}

/** @param {Row} column */
function columnName({size, rank, thread, last, host}) {
  if (size > 1) {
    const among = RUN.compares_threads ? `threads ${thread}` : `ranks ${rank}`;
    const members = `${formatNoun(size, memberNoun())} among ${among}–${last}`;
    return isSum() ? `Mean of ${members}` : members;
  }
  return (
    `Rank ${rank}${RUN.compares_threads ? `, thread ${thread}` : ''}` + (host ? ` on ${host}` : '')
  );
}

/** The regions in which some column has the most. */
function heatRows() {
  const rows = regionRows()
    .slice(0, heatRegionCount())
    .map(({region, column_mean: mean}, position) => {
      const values = HEAT_COLUMNS.map((column) => heatValue(column, position));
      return {region, values, mean, most: largest(values)};
    });
  return rows
    .filter((row) => NAMES[row.region].additive && row.most > 0)
    .sort((a, b) => b.most - a.most)
    .slice(0, HEAT_ROWS)
    .sort((a, b) => b.mean - a.mean);
}

/** @param {Row[]} columns of one rank or thread each */
function heatAxis(columns) {
  return h(
    'div',
    {class: 'heat-axis'},
    columns.map(({last}) => h('span', {}, String(last))),
  );
}

/** @param {boolean} isDifference */
function heatMap(isDifference) {
  const rows = heatRows();
  const shown = rows.map(({values, mean}) =>
    values.map((value) => (value ?? NaN) - (isDifference ? mean : 0)),
  );
  // Without a floor, the noise of a balanced run would get the strongest colours.
  const floor = leastDifference() || 0.02 * largest(rows.map((row) => row.mean));
  const limit = Math.max(floor, largest(shown.flat().map((value) => Math.abs(value) || 0)));
  const hasAxis =
    HEAT_COLUMNS.every(({size}) => size === 1) &&
    45 * HEAT_COLUMNS.length < Math.min(innerWidth, 1240);
  const bands = rowsOf('bands').map(({band, name}) => {
    const columns = HEAT_COLUMNS.filter((column) => column.band === band);
    const grid = heatGrid({
      columns: columns.length,
      rows: rows.length,
      level: (at, row) => heighten(shown[row][columns[at].index] / limit),
      describe: (at, row) => [
        NAMES[rows[row].region].label,
        columnName(columns[at]),
        `${formatMetric(rows[row].values[columns[at].index])}, ` +
          `against a mean of ${formatMetric(rows[row].mean)}`,
      ],
      choose: (_, row) => openPanel(chosenRegion, rows[row].region),
    });
    const isWide = (columns.length / HEAT_COLUMNS.length) * Math.min(innerWidth, 1240) > 110;
    return h(
      'div',
      {class: 'heat-band', style: `flex-grow: ${columns.length}`},
      h('div', {class: 'clip', title: name}, isWide ? name : name.replace(/^Clusters? /, '')),
      h('div', {style: `height: ${rows.length * HEAT_ROW_HEIGHT}px`}, grid),
      hasAxis && heatAxis(columns),
    );
  });
  const {unit} = METRICS[chosenMetric.value];
  return [
    h(
      'div',
      {class: 'heat'},
      h(
        'div',
        {class: 'heat-labels'},
        rows.map((row) => regionButton(row.region)),
        hasAxis && h('div', {class: 'muted axis-name'}, memberNoun()),
      ),
      bands,
    ),
    isDifference
      ? rampLegend(
          formatChange(-limit, unit),
          formatChange(limit, unit),
          heightenedRamp(-1, heatColor),
        )
      : rampLegend(formatMetric(0), formatMetric(limit), heightenedRamp(0, heatColor)),
  ];
}

/**
 * The ranks or threads of a cluster. A long list opens on a click.
 * @param {Row} band
 */
function memberList({size, members}) {
  const ranges = members.split(',');
  const noun = `${RUN.compares_threads ? 'Thread' : 'Rank'}${size > 1 ? 's' : ''}`;
  const list = `${noun} ${ranges.join(', ')}`;
  if (ranges.length <= FIRST_RANGES) {
    return h('p', {class: 'lead'}, list);
  }
  return h(
    'details',
    {class: 'lead'},
    h('summary', {}, `${noun} ${ranges.slice(0, FIRST_RANGES).join(', ')} and more`),
    h('div', {class: 'members'}, members),
  );
}

/** @param {Row} cluster */
function clusterCard(cluster) {
  const {band, name, size} = cluster;
  const {unit} = METRICS[0];
  const features = rowsOf('features').filter((feature) => feature.band === band);
  return h(
    'div',
    {class: 'cluster'},
    h('h3', {}, `${name} · ${formatNoun(size, memberNoun())}`),
    memberList(cluster),
    features.map(({region, value, others, mark}) =>
      h(
        'div',
        {class: 'feature'},
        regionButton(region),
        h(
          'span',
          {},
          h('span', {class: value > others ? 'warm' : 'cool'}, formatQuantity(value, unit)),
          h('span', {class: 'muted'}, ` vs ${formatQuantity(others, unit)}${mark}`),
        ),
      ),
    ),
  );
}

function addRanks() {
  if (HEAT_COLUMNS.length === 0) {
    return;
  }
  const coloring = new Choice(0);
  const bands = rowsOf('bands');
  const noun = memberNoun();
  addSection(
    'ranks',
    RUN.compares_threads ? 'Threads and clusters' : 'Ranks and clusters',
    `The heaviest regions' exclusive values on each ${noun}. ${
      bands.length > 1 ? 'Those that behave alike lie together.' : `The ${noun}s form one group.`
    }`,
    h(
      'div',
      {class: 'controls'},
      metricMenu(),
      menu('Colour', ['difference from the mean', 'value'], coloring),
    ),
    live([chosenMetric, coloring], () => heatMap(coloring.value === 0)),
    bands.length > 1 && [
      h('div', {class: 'columns clusters'}, bands.map(clusterCard)),
      h(
        'p',
        {class: 'note'},
        `What sets each cluster apart: mean exclusive ${METRICS[0].name} inside it, and outside.`,
      ),
    ],
  );
}
