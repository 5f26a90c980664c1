// The table of regions, with each one's spread over the locations.

/** By metric, then region. */
const REGION_ROWS = rowsOf('regions').map((row, index) => Object.assign(row, {index}));

/** Those of the chosen metric. */
function regionRows() {
  const count = REGION_ROWS.length / METRICS.length;
  return REGION_ROWS.slice(chosenMetric.value * count, (chosenMetric.value + 1) * count);
}

/** A difference between ranks, or threads, matters from this size. */
function leastDifference() {
  const members = RUN.compares_threads ? RUN.threads : RUN.ranks;
  return isSum() ? (0.02 * METRICS[chosenMetric.value].total) / members : 0;
}

/** @returns {TableColumn} */
function imbalanceColumn() {
  // A large ratio matters only where the excess is a noticeable part of the run.
  const matters = (/** @type {Row} */ row) =>
    row.imbalance > 1.2 && row.rank_max - row.rank_mean > leastDifference();
  return {
    heading: 'Imbalance',
    help: 'The rank max over the rank mean',
    value: (row) => row.imbalance,
    cell: (row) =>
      h('span', {class: matters(row) ? 'warm' : ''}, formatQuantity(row.imbalance, 'x')),
  };
}

/** @returns {TableColumn[]} */
function spreadColumns() {
  const {unit} = METRICS[chosenMetric.value];
  const ofRanks = [
    quantityColumn('Rank mean', 'rank_mean', unit, 'The exclusive value of the mean rank'),
    quantityColumn('Rank max', 'rank_max', unit, 'The largest exclusive value of a rank'),
    imbalanceColumn(),
    numberColumn('On rank', 'top_rank'),
  ];
  const ofThreads = quantityColumn(
    'Thread imbalance',
    'thread_imbalance',
    'x',
    "A rank's busiest thread over its mean thread",
  );
  const hasTeams = RUN.threads > RUN.ranks && regionRows().some((row) => row.thread_imbalance > 0);
  return [
    {
      heading: 'Spread of exclusive',
      help: `Over the ${locationNoun()}s, from 0 to the largest: range, quartiles and median`,
      value: (row) => row.max - row.min,
      cell: boxPlot,
    },
    ...(RUN.ranks > 1 ? ofRanks : []),
    ...(hasTeams && isSum() ? [ofThreads] : []),
  ];
}

/** @returns {TableColumn} */
function shareColumn() {
  return {
    heading: 'Share',
    help: RUN.has_both_devices ? "Of the threads' total, or of the GPU streams'" : '',
    value: (row) => (NAMES[row.region].additive ? row.percent : null),
    cell: (row) =>
      NAMES[row.region].additive
        ? shareBar(row.percent ?? NaN, 100, FAMILIES[NAMES[row.region].family].color)
        : h('span', {class: 'muted', title: 'It repeats time that others hold'}, 'not in totals'),
  };
}

/** @returns {TableColumn} */
function certaintyColumn() {
  return {
    heading: 'Correction',
    help: 'Uncertain if it took more than it left, or if the region or a callee was throttled',
    value: (row) => (row.uncertain ? 'uncertain' : ''),
  };
}

/** @returns {TableColumn[]} */
function regionColumns() {
  const {unit} = METRICS[chosenMetric.value];
  /** @type {(key: string) => boolean} */
  const hasAny = (key) => regionRows().some((row) => row[key] > 0);
  /** @type {[boolean, TableColumn][]} */
  const columns = [
    [true, regionColumn()],
    [RUN.has_both_devices, {heading: 'Device', value: (row) => (row.on_gpu ? 'GPU' : 'CPU')}],
    [isSum(), shareColumn()],
    [true, quantityColumn('Exclusive', 'exclusive', unit, 'In the region itself')],
    [true, quantityColumn('Inclusive', 'inclusive', unit, 'With all that it calls')],
    [hasAny('gpu_part'), quantityColumn('Also on GPU', 'gpu_part', unit, 'Exclusive, on streams')],
    [hasAny('overhead'), quantityColumn('Removed', 'overhead', unit, 'Exclusive overhead')],
    [hasAny('uncertain'), certaintyColumn()],
    [REGION_ROWS.some((row) => row.calls > 0), quantityColumn('Calls', 'calls', '')],
  ];
  return [
    ...columns.filter(([isShown]) => isShown).map(([, column]) => column),
    ...(RUN.locations > 1 ? spreadColumns() : []),
  ];
}

/** @returns {Record<string, string>[]} */
function regionFooters() {
  const {total, gpu_total: gpuTotal} = METRICS[chosenMetric.value];
  const rest = rowsOf('other_regions')[chosenMetric.value];
  const device = RUN.has_both_devices ? 'CPU' : '';
  const folded = {
    Region: formatNoun(rest.count, 'folded region'),
    Device: device,
    Share: formatShare(rest.exclusive, total),
    Exclusive: formatMetric(rest.exclusive),
    Calls: formatCount(rest.calls),
  };
  const totals = [
    {Region: 'Total', Device: device, Exclusive: formatMetric(total)},
    ...(device ? [{Region: 'Total', Device: 'GPU', Exclusive: formatMetric(gpuTotal)}] : []),
  ];
  return [...(rest.count > 0 ? [folded] : []), ...(isSum() ? totals : [])];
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
    'Click a heading to sort, or a name for its callers and callees.',
    h('div', {class: 'controls'}, metricMenu(), searchBox('Filter the regions', filter)),
    table.element,
    live([chosenMetric], () => [
      h('p', {class: 'note'}, `Each value is the ${aggregateNoun()} over the ${locationNoun()}s.`),
    ]),
  );
  follow([chosenMetric, filter], () => {
    const rows = regionRows().filter(({region}) => isFoundBy(NAMES[region], filter.value));
    if (table.sortedBy === 'Share' && !isSum()) {
      table.sortedBy = 'Exclusive';
    }
    table.show(regionColumns(), rows, filter.value ? [] : regionFooters());
  });
}

/** How the chosen metric's values were combined, such as "sum". */
function aggregateNoun() {
  return RUN.is_averaged && isSum() ? 'mean' : METRICS[chosenMetric.value].aggregate;
}
