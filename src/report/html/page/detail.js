// The panel that opens for the chosen region: its distribution, callers and callees.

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
    h('h3', {}, `Distribution over ${formatNoun(row.present, locationNoun())}`),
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
  return h(
    'div',
    {class: 'by-rank'},
    h('h3', {}, `Exclusive by ${locationNoun()}`),
    barChart(values, (index) => [columnName(columns[index]), formatMetric(values[index])]),
    axisEnds(
      `rank ${columns[0].rank}`,
      `up to ${formatMetric(largest(values))}`,
      `rank ${largest(columns.map((column) => column.last_rank))}`,
    ),
  );
}

/**
 * Inclusive values by calling and by called region. A recursive call is counted once.
 * @param {number} region
 */
function findNeighbours(region) {
  const inclusive = inclusiveValues(0, false);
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
    h('h3', {}, heading),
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
    RUN.ranks > 1 && `most on rank ${row.max_rank}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** @param {number} region */
function regionDetail(region) {
  const {name, label, module, file, line} = NAMES[region];
  const rows = regionRows();
  const position = rows.findIndex((row) => row.region === region);
  const isSpread = position !== NONE && RUN.locations > 1;
  const neighbours = RUN.tree_kind !== 'flat' && findNeighbours(region);
  const origin = [name !== label && name, module, file && line > 0 ? `${file}:${line}` : file];
  return [
    h(
      'header',
      {},
      h(
        'div',
        {},
        h('h2', {class: 'clip'}, label),
        h('div', {class: 'full-name muted'}, origin.filter(Boolean).join(' · ')),
        h(
          'p',
          {class: 'lead'},
          position === NONE
            ? 'This region is too light for the table of regions.'
            : regionSums(rows[position]),
        ),
      ),
      h('button', {class: 'plain-button', click: () => chosenRegion.set(NONE)}, 'Close'),
    ),
    h(
      'div',
      {class: 'columns'},
      isSpread && histogram(rows[position]),
      isSpread && position < heatRegionCount() && valuesByRank(position),
      neighbours && neighbourList('Callers', neighbours.callers),
      neighbours && neighbourList('Callees', neighbours.callees),
    ),
    neighbours &&
      TREE.folded?.some(Boolean) &&
      h('p', {class: 'note'}, 'Calls within folded paths are not among the callers and callees.'),
  ];
}

function addDetail() {
  const panel = find('#detail');
  follow([chosenRegion, chosenMetric], () => {
    panel.hidden = !RUN || chosenRegion.value === NONE;
    fill(panel, panel.hidden ? [] : regionDetail(chosenRegion.value));
    for (const button of document.querySelectorAll('[data-region]')) {
      const region = Number(button.getAttribute('data-region'));
      button.classList.toggle('chosen', region === chosenRegion.value);
    }
  });
  addEventListener('keydown', ({key}) => key === 'Escape' && chosenRegion.set(NONE));
}
