// Who sent how much to whom.

const TRAFFIC_MEASURES = [
  {key: 'bytes', unit: 'B'},
  {key: 'count', unit: ''},
];

/** @param {number} block a row or column of the matrix */
function blockName(block) {
  const [ranks, perBlock] = numbersOf('message_blocks');
  const first = block * perBlock;
  const last = Math.min(ranks, first + perBlock) - 1;
  return first === last ? String(first) : `${first}–${last}`;
}

/** @param {Row} traffic */
function describeTraffic({count, bytes}) {
  return `${formatNoun(count, 'message')}, ${formatQuantity(bytes, 'B')}`;
}

/**
 * @param {Row[]} pairs
 * @param {{key: string, unit: string}} measure
 */
function trafficMatrix(pairs, {key, unit}) {
  const [ranks, perBlock] = numbersOf('message_blocks');
  const side = Math.ceil(ranks / perBlock);
  const cells = new Map(pairs.map((pair) => [pair.sender * side + pair.receiver, pair]));
  const most = largest(pairs.map((pair) => pair[key]));
  // Any traffic at all must differ from none.
  const faintest = 0.12;
  const grid = heatGrid({
    columns: side,
    rows: side,
    level: (receiver, sender) => {
      const pair = cells.get(sender * side + receiver);
      return pair ? faintest + ((1 - faintest) * pair[key]) / (most || 1) : 0;
    },
    describe: (receiver, sender) => [
      `From rank ${blockName(sender)} to rank ${blockName(receiver)}`,
      describeTraffic(cells.get(sender * side + receiver) ?? {count: 0, bytes: 0}),
    ],
  });
  const senders = axisEnds('0', 'sender', String(ranks - 1));
  senders.classList.add('down');
  return h(
    'div',
    {},
    h(
      'div',
      {class: 'matrix'},
      h('span'),
      axisEnds('0', 'receiver', String(ranks - 1)),
      senders,
      h('div', {class: 'square'}, grid),
    ),
    rampLegend(formatQuantity(0, unit), formatQuantity(most, unit), [faintest, 1].map(heatColor)),
  );
}

/**
 * @param {Row[]} pairs
 * @param {{key: string, unit: string}} measure
 */
function heaviestPairs(pairs, {key, unit}) {
  const items = [...pairs]
    .sort((a, b) => b[key] - a[key])
    .slice(0, 8)
    .map((pair) => ({
      label: h('span', {}, `${blockName(pair.sender)} → ${blockName(pair.receiver)}`),
      value: pair[key],
      text: formatQuantity(pair[key], unit),
    }));
  return [h('h3', {}, 'Heaviest pairs of ranks'), barList(items, items[0].value, 'var(--more)')];
}

/** Class 0 has the empty messages, and class c those of 2^(c-1) to 2^c - 1 bytes. */
function sizeHistogram() {
  const counts = numbersOf('message_sizes');
  const used = range(counts.length).filter((size) => counts[size] > 0);
  if (used.length === 0) {
    return [];
  }
  const first = Math.max(0, used[0] - 2);
  const end = used[used.length - 1] + 3;
  const least = (/** @type {number} */ size) => formatQuantity(Math.floor(2 ** (size - 1)), 'B');
  return [
    h('h3', {class: 'more'}, 'Messages by size'),
    barChart(counts.slice(first, end), (at) => [
      formatNoun(counts[first + at], 'message'),
      `${least(first + at)} to under ${least(first + at + 1)}`,
    ]),
    axisEnds(least(first), 'each bar doubles the size', least(end)),
  ];
}

function addMessages() {
  const pairs = rowsOf('messages');
  if (pairs.length === 0) {
    return;
  }
  const measure = new Choice(0);
  const total = (/** @type {string} */ key) => sum(pairs.map((pair) => pair[key]));
  addSection(
    'messages',
    'Messages',
    `From point to point: ${describeTraffic({count: total('count'), bytes: total('bytes')})}.`,
    h('div', {class: 'controls'}, menu('Show', ['bytes', 'messages'], measure)),
    live([measure], () => [
      h(
        'div',
        {class: 'columns'},
        trafficMatrix(pairs, TRAFFIC_MEASURES[measure.value]),
        h('div', {}, heaviestPairs(pairs, TRAFFIC_MEASURES[measure.value]), sizeHistogram()),
      ),
    ]),
  );
}
