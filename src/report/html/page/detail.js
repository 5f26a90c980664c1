// What the panel shows of the chosen region: its distribution, callers and callees.

const MOST_NEIGHBOURS = 50;

/** @param {Row} row */
function histogram(row) {
  const bins = numbersOf('histograms').length / REGION_ROWS.length;
  const counts = numbersOf('histograms').slice(row.index * bins, (row.index + 1) * bins);
  const edge = (/** @type {number} */ bin) =>
    formatMetric(row.min + ((row.max - row.min) * bin) / bins);
  return h(
    'div',
    {class: 'histogram'},
    h(
      'h3',
      {},
      `Distribution of exclusive ${METRICS[chosenMetric.value].name} `,
      `over ${formatNoun(row.present, locationNoun())}`,
    ),
    barChart(counts, (bin) => [
      formatNoun(counts[bin], locationNoun()),
      `${edge(bin)} to ${edge(bin + 1)}`,
    ]),
    axisEnds(edge(0), edge(bins)),
  );
}

/** @param {number} position in the table of regions */
function valuesByRank(position) {
  const columns = [...HEAT_COLUMNS].sort((a, b) => a.rank - b.rank || a.thread - b.thread);
  const values = columns.map((column) => heatValue(column, position));
  const items = values.map((value, index) => ({
    label: h('span', {class: 'clip'}, columnName(columns[index])),
    value,
    text: formatMetric(value),
  }));
  return h(
    'div',
    {class: 'by-rank'},
    h('h3', {}, `Exclusive ${METRICS[chosenMetric.value].name} by ${memberNoun()}`),
    barChart(values, (index) => [columnName(columns[index]), formatMetric(values[index])]),
    axisEnds(
      RUN.compares_threads ? `thread ${columns[0].thread}` : `rank ${columns[0].rank}`,
      `up to ${formatMetric(largest(values))}`,
      `${memberNoun()} ${largest(columns.map((column) => column.last))}`,
    ),
    h(
      'details',
      {},
      h('summary', {}, `List the ${memberNoun()}s, the largest first`),
      h(
        'div',
        {class: 'neighbours'},
        barList(
          items.sort((a, b) => b.value - a.value),
          largest(values),
          'var(--less)',
        ),
      ),
    ),
  );
}

/**
 * Inclusive values by calling and by called region. A recursive call is counted once.
 * @param {number} region
 * @param {boolean} isOnGpu
 */
function findNeighbours(region, isOnGpu) {
  const streams = rowsOf('tree_groups').findIndex(({name}) => name === 'All GPU streams');
  const inclusive = inclusiveValues(isOnGpu ? streams : 0, false);
  const isWithin = new Uint8Array(TREE.top + 1);
  /** @type {Map<number, number>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {(sums: Map<number, number>, key: number, value: number) => void} */
  const add = (sums, key, value) => void sums.set(key, (sums.get(key) ?? 0) + value);
  TREE.parent.forEach((parent, node) => {
    const own = TREE.region[node];
    isWithin[node] = own === region ? 1 : isWithin[parent];
    if (own === region && !isWithin[parent] && parent !== TREE.top) {
      add(callers, TREE.region[parent], inclusive[node]);
    }
    if (own !== region && TREE.region[parent] === region) {
      add(callees, own, inclusive[node]);
    }
  });
  return {callers, callees};
}

/**
 * @param {string} heading
 * @param {Map<number, number>} values
 */
function neighbourList(heading, values) {
  const items = [...values]
    .sort((a, b) => b[1] - a[1])
    .map(([region, value]) => ({
      label: region === NONE ? h('span', {class: 'muted'}, 'folded paths') : regionButton(region),
      value,
      text: formatMetric(value),
    }));
  const rest = items.length - MOST_NEIGHBOURS;
  return h(
    'div',
    {class: heading.toLowerCase()},
    h('h3', {}, `${heading}, by inclusive ${METRICS[chosenMetric.value].name}`),
    h(
      'div',
      {class: 'neighbours'},
      barList(items.slice(0, MOST_NEIGHBOURS), sum([...values.values()]), 'var(--less)'),
      rest > 0 && h('p', {class: 'note'}, `And ${formatCount(rest)} more.`),
      items.length === 0 && h('span', {class: 'muted'}, 'None in the call tree.'),
    ),
  );
}

/** @param {Row} row */
function regionSums(row) {
  return [
    `${formatMetric(row.exclusive)} exclusive`,
    `${formatMetric(row.inclusive)} inclusive`,
    row.calls > 0 && formatNoun(row.calls, 'call'),
    RUN.locations > 1 && `median ${formatMetric(row.median)}`,
    RUN.ranks > 1 && row.top_rank !== NONE && `most on rank ${row.top_rank}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/**
 * The region's sums in what the icicle covers, if that is not the whole run.
 * @param {number} region
 */
function sumsInScope(region) {
  const {text, nodes} = treeScope.value;
  if (!text || !isSum()) {
    return [];
  }
  const isMeasured = canShowMeasured() && showsMeasured.value === 1;
  const own = treeValues('tree_exclusive', chosenGroup.value, isMeasured);
  const inclusive = inclusiveValues(chosenGroup.value, isMeasured);
  const isOwn = (/** @type {number} */ node) => nodes[node] === 1 && TREE.region[node] === region;
  const total = (/** @type {number[]} */ among, /** @type {number[]} */ values) =>
    formatMetric(sum(among.map((node) => values[node])));
  const hasFolds = TREE.folded.some((count, node) => count > 0 && nodes[node]);
  return [
    h('h3', {}, `In the tree: ${text}`),
    h(
      'p',
      {class: 'lead in-scope'},
      `${total(range(TREE.top).filter(isOwn), own)} exclusive · `,
      `${total(outermostNodes(isOwn), inclusive)} inclusive`,
      hasFolds && ', without what is in folded paths',
    ),
    h('h3', {}, `On all ${RUN.ranks > 1 ? 'ranks and ' : ''}call paths`),
  ];
}

/** @param {number} region */
function regionDetail(region) {
  const {name, label, module, file, line} = NAMES[region];
  const rows = regionRows();
  const position = rows.findIndex((row) => row.region === region);
  const isSpread = position !== NONE && RUN.locations > 1;
  const neighbours =
    RUN.tree_kind !== 'flat' && isSum() && findNeighbours(region, rows[position]?.on_gpu === 1);
  const origin = [name !== label && name, module, file && line > 0 ? `${file}:${line}` : file];
  return [
    panelHeader(label, h('div', {class: 'full-name muted'}, origin.filter(Boolean).join(' · '))),
    sumsInScope(region),
    h(
      'p',
      {class: 'lead sums'},
      position === NONE
        ? 'This region is too light for the table of regions.'
        : regionSums(rows[position]),
    ),
    h(
      'div',
      {class: 'columns'},
      isSpread && histogram(rows[position]),
      isSpread &&
        position < heatRegionCount() &&
        !(RUN.compares_threads && rows[position].on_gpu) &&
        valuesByRank(position),
      neighbours && neighbourList('Callers', neighbours.callers),
      neighbours && neighbourList('Callees', neighbours.callees),
    ),
    neighbours &&
      TREE.folded?.some(Boolean) &&
      h('p', {class: 'note'}, 'Calls within folded paths are not among the callers and callees.'),
  ];
}
