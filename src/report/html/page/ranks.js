// The heat map of locations by regions, and what sets each cluster apart.

const HEAT_COLUMNS = rowsOf('heat_columns').map((column, index) => Object.assign(column, {index}));
const HEAT_ROWS = 16;
const HEAT_ROW_HEIGHT = 20;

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
function columnName({size, rank, thread, last_rank: lastRank, host}) {
  if (size > 1) {
    return `Mean of ${formatNoun(size, locationNoun())} among ranks ${rank}–${lastRank}`;
  }
  return (
    `Rank ${rank}${locationNoun() === 'thread' ? `, thread ${thread}` : ''}` +
    (host ? ` on ${host}` : '')
  );
}

/** The regions in which some column has the most. */
function heatRows() {
  const rows = regionRows()
    .slice(0, heatRegionCount())
    .map(({region}, position) => {
      const values = HEAT_COLUMNS.map((column) => heatValue(column, position));
      const mean = sum(values.map((value, at) => value * HEAT_COLUMNS[at].size)) / RUN.locations;
      return {region, values, mean, most: largest(values)};
    });
  return rows
    .filter((row) => NAMES[row.region].additive && row.most > 0)
    .sort((a, b) => b.most - a.most)
    .slice(0, HEAT_ROWS)
    .sort((a, b) => b.mean - a.mean);
}

/** @param {boolean} isDifference */
function heatMap(isDifference) {
  const rows = heatRows();
  const shown = rows.map(({values, mean}) =>
    values.map((value) => value - (isDifference ? mean : 0)),
  );
  // Without a floor, the noise of a balanced run would get the strongest colours.
  const floor = (0.02 * METRICS[chosenMetric.value].total) / RUN.locations;
  const limit = Math.max(floor, largest(shown.flat().map(Math.abs)));
  const hasRankAxis =
    RUN.ranks === HEAT_COLUMNS.length && 45 * RUN.ranks < Math.min(innerWidth, 1240);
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
      choose: (_, row) => chosenRegion.set(rows[row].region),
    });
    const isWide = (columns.length / HEAT_COLUMNS.length) * Math.min(innerWidth, 1240) > 110;
    return h(
      'div',
      {class: 'heat-band', style: `flex-grow: ${columns.length}`},
      h('div', {class: 'clip', title: name}, isWide ? name : name.replace(/^Clusters? /, '')),
      h('div', {style: `height: ${rows.length * HEAT_ROW_HEIGHT}px`}, grid),
      hasRankAxis &&
        h(
          'div',
          {class: 'heat-axis'},
          columns.map(({rank}) => h('span', {}, String(rank))),
        ),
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

/** @param {Row} band */
function clusterCard({band, name, size, ranks}) {
  const {unit} = METRICS[0];
  const features = rowsOf('features').filter((feature) => feature.band === band);
  return h(
    'div',
    {class: 'cluster'},
    h('h3', {}, `${name} · ${formatNoun(size, locationNoun())}`),
    h(
      'p',
      {class: 'lead'},
      `${/\D/.test(ranks) ? 'Ranks' : 'Rank'} ${ranks.replaceAll(',', ', ')}`,
    ),
    features.map(({region, value, others}) =>
      h(
        'div',
        {class: 'feature'},
        regionButton(region),
        h(
          'span',
          {},
          h('span', {class: value > others ? 'warm' : 'cool'}, formatQuantity(value, unit)),
          h('span', {class: 'muted'}, ` vs ${formatQuantity(others, unit)}`),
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
  const noun = locationNoun();
  addSection(
    'ranks',
    'Ranks and clusters',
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
