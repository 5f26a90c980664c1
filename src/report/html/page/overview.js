// What to know in the first minute: facts, caveats, findings and efficiencies.

function addFacts() {
  find('main').append(
    h(
      'div',
      {class: 'facts'},
      rowsOf('facts').map((fact) => h('span', {}, h('b', {}, fact.value), ` ${fact.label}`)),
    ),
    ...notesOf('caveats').map((text) => h('p', {class: 'caveat'}, text)),
    h(
      'div',
      {class: 'statements'},
      notesOf('statements').map((text) => h('p', {}, text)),
    ),
  );
}

/**
 * No line breaks between a time and its unit.
 * @param {string} text
 */
function sentence(text) {
  return text
    .split(/(\d [nµum]?s\b)/)
    .map((part, index) => (index % 2 === 1 ? h('span', {class: 'quantity'}, part) : part));
}

/** @param {Row} finding */
function findingItem({text, seconds, region, predicted}) {
  return h(
    'li',
    {},
    h(
      'span',
      {class: 'gain warm'},
      formatQuantity(seconds, 's'),
      h('small', {}, predicted ? 'to gain' : 'at most'),
    ),
    region === NONE
      ? h('span', {}, sentence(text))
      : h('button', {click: () => openPanel(chosenRegion, region)}, sentence(text)),
  );
}

/** @param {Row} factor */
function gauge({name, value, meaning}) {
  return h(
    'div',
    {class: 'gauge'},
    h('div', {}, name, h('b', {}, formatShare(value, 1))),
    track([value, value < 0.8 ? 'var(--more)' : 'var(--less)']),
    h('p', {class: 'note'}, meaning),
  );
}

function heaviestRegions() {
  return live([chosenMetric], () => {
    const {name, total} = METRICS[chosenMetric.value];
    const place = RUN.has_both_devices ? ' on the CPU' : '';
    const rows = regionRows()
      .filter((row) => NAMES[row.region].additive && row.exclusive > 0 && !row.on_gpu)
      .sort((a, b) => b.exclusive - a.exclusive)
      .slice(0, 4);
    return [
      h('h3', {}, `Largest ${isSum() ? 'shares' : 'values'} of ${name}${place}`),
      barList(
        rows.map((row) => ({
          label: regionButton(row.region),
          value: row.exclusive,
          text: isSum() ? formatShare(row.exclusive, total) : formatMetric(row.exclusive),
        })),
        isSum() ? total : rows[0]?.exclusive,
        'var(--less)',
      ),
    ];
  });
}

/**
 * A table of texts, folded away until it is asked for.
 * @param {string} heading
 * @param {string} key
 */
function foldedTable(heading, key) {
  const rows = rowsOf(key);
  const columns = columnsOf(key).map(({name}) => textColumn(headingOf(name), name, 'text wrap'));
  return (
    rows.length > 0 &&
    h(
      'details',
      {},
      h('summary', {}, `${heading} (${rows.length})`),
      new SortableTable().show(columns, rows),
    )
  );
}

function addOverview() {
  if (!RUN) {
    return;
  }
  const findings = rowsOf('findings');
  const efficiency = rowsOf('efficiency');
  addSection(
    'overview',
    findings.length > 0 ? 'Findings' : 'Overview',
    '',
    h(
      'div',
      {class: 'overview'},
      findings.length > 0
        ? h('ol', {class: 'findings'}, findings.map(findingItem))
        : h('div', {class: 'findings'}, heaviestRegions()),
      efficiency.length > 0 &&
        h(
          'div',
          {class: 'gauges'},
          efficiency.map(gauge),
          notesOf('efficiency').map((text) => h('p', {class: 'note'}, text)),
        ),
    ),
    foldedTable('Damaged files', 'damage'),
    foldedTable('Recorded settings', 'metadata'),
  );
}
