// The table of regions, with each one's spread over the locations.

/** By metric, then region. */
const REGION_ROWS = rowsOf('regions').map((row, index) => Object.assign(row, {index}));

/** Those of the chosen metric. */
function regionRows() {
  const count = REGION_ROWS.length / METRICS.length;
  return REGION_ROWS.slice(chosenMetric.value * count, (chosenMetric.value + 1) * count);
}

/** @returns {TableColumn} */
function imbalanceColumn() {
  const imbalance = (/** @type {Row} */ row) => (row.mean_all > 0 ? row.max / row.mean_all : null);
  // A large ratio matters only where the excess is a noticeable part of the run.
  const leastExcess = (0.02 * METRICS[chosenMetric.value].total) / RUN.locations;
  const matters = (/** @type {Row} */ row) =>
    row.max > 1.2 * row.mean_all && row.max - row.mean_all > leastExcess;
  return {
    heading: 'Imbalance',
    help: 'The largest exclusive value over the mean',
    value: imbalance,
    cell: (row) =>
      h('span', {class: matters(row) ? 'warm' : ''}, formatQuantity(imbalance(row), 'x')),
  };
}

/** @returns {TableColumn[]} */
function spreadColumns() {
  const {unit} = METRICS[chosenMetric.value];
  return [
    {
      heading: `Spread over ${locationNoun()}s`,
      help: 'Exclusive values from 0 to the largest: range, quartiles and median',
      value: (row) => row.max - row.min,
      cell: boxPlot,
    },
    quantityColumn('Mean', 'mean_all', unit, `Exclusive, over all ${locationNoun()}s`),
    quantityColumn('Max', 'max', unit),
    ...(RUN.ranks > 1 ? [numberColumn('On rank', 'max_rank')] : []),
    imbalanceColumn(),
  ];
}

/** @returns {TableColumn[]} */
function regionColumns() {
  const {unit, total} = METRICS[chosenMetric.value];
  const hasOverhead = regionRows().some((row) => row.overhead > 0);
  return [
    regionColumn(),
    {
      heading: 'Share',
      value: (row) => (NAMES[row.region].additive ? row.exclusive : null),
      cell: (row) =>
        NAMES[row.region].additive
          ? shareBar(row.exclusive, total, FAMILIES[NAMES[row.region].family].color)
          : h('span', {class: 'muted', title: 'It repeats time that others hold'}, 'not in totals'),
    },
    quantityColumn('Exclusive', 'exclusive', unit, 'In the region itself'),
    quantityColumn('Inclusive', 'inclusive', unit, 'With all that it calls'),
    ...(hasOverhead ? [quantityColumn('Removed', 'overhead', unit, 'Exclusive overhead')] : []),
    ...(REGION_ROWS.some((row) => row.calls > 0) ? [quantityColumn('Calls', 'calls', '')] : []),
    ...(RUN.locations > 1 ? spreadColumns() : []),
  ];
}

/** @returns {Record<string, string>[]} */
function regionFooters() {
  const {total} = METRICS[chosenMetric.value];
  const rest = rowsOf('other_regions')[chosenMetric.value];
  const folded = {
    Region: formatNoun(rest.count, 'folded region'),
    Share: formatShare(rest.exclusive, total),
    Exclusive: formatMetric(rest.exclusive),
    Calls: formatCount(rest.calls),
  };
  return [...(rest.count > 0 ? [folded] : []), {Region: 'Total', Exclusive: formatMetric(total)}];
}

function addRegions() {
  if (REGION_ROWS.length === 0) {
    return;
  }
  const table = new SortableTable('Share');
  const filter = new Choice('');
  addSection(
    'regions',
    'Regions',
    `Sums over ${locationNoun()}s. Click a heading to sort, or a name for its callers and callees.`,
    h('div', {class: 'controls'}, metricMenu(), searchBox('Filter the regions', filter)),
    table.element,
  );
  follow([chosenMetric, filter], () => {
    const rows = regionRows().filter(({region}) =>
      `${NAMES[region].name} ${NAMES[region].module}`.toLowerCase().includes(filter.value),
    );
    table.show(regionColumns(), rows, filter.value ? [] : regionFooters());
  });
}
