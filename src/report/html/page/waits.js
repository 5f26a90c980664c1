// Wait states and the critical path of a traced run.

/** @param {Row[]} kinds */
function waitKinds(kinds) {
  const items = [...kinds]
    .sort((a, b) => b.seconds - a.seconds)
    .map(({kind, seconds}) => ({
      label: h('span', {class: 'clip'}, kind),
      value: seconds,
      text: formatQuantity(seconds, 's'),
    }));
  return barList(items, largest(rowsOf('wait_kinds').map((kind) => kind.seconds)), 'var(--more)');
}

/** @returns {TableColumn} */
function causeColumn() {
  return {
    heading: 'Mostly waiting for',
    style: 'text',
    value: (row) => (row.cause_rank === NONE ? null : row.cause_rank),
    cell: (row) =>
      row.cause_rank === NONE
        ? '–'
        : h(
            'span',
            {},
            `rank ${row.cause_rank}`,
            h(
              'span',
              {class: 'muted'},
              row.cause_region !== NONE && `, late to ${NAMES[row.cause_region].label}`,
              ` (${formatShare(row.cause_seconds, row.seconds)})`,
            ),
          ),
  };
}

function addWaits() {
  const kinds = rowsOf('wait_kinds');
  if (kinds.length === 0) {
    return;
  }
  const idle = kinds.filter((kind) => kind.is_idle);
  const related = kinds.filter((kind) => !kind.is_idle);
  const seconds = sum(idle.map((kind) => kind.seconds));
  const columns = [
    regionColumn('Waiting in'),
    quantityColumn('Waited', 'seconds', 's'),
    textColumn('Kind', 'kind'),
    causeColumn(),
    textColumn('Called from', 'callers', 'text name muted'),
  ];
  addSection(
    'waits',
    'Wait states',
    `The ranks waited for each other for ${formatQuantity(seconds, 's')} in all.`,
    h(
      'div',
      {class: 'columns wait-kinds'},
      h('div', {}, h('h3', {}, 'Waiting'), waitKinds(idle)),
      related.length > 0 &&
        h('div', {}, h('h3', {}, 'Related, and not part of that sum'), waitKinds(related)),
    ),
    new SortableTable('Waited').show(columns, rowsOf('wait_sites')),
  );
}

function addCriticalPath() {
  const rows = rowsOf('critical');
  if (rows.length === 0) {
    return;
  }
  const [length] = numbersOf('critical_seconds');
  const longest = largest(rows.map((row) => row.seconds));
  /** @type {TableColumn} */
  const share = {
    heading: 'Share of the path',
    value: (row) => row.seconds,
    cell: ({seconds, imbalance}) =>
      h(
        'div',
        {class: 'share wide'},
        track(
          [(seconds - imbalance) / longest, 'var(--less)'],
          [imbalance / longest, 'var(--more)'],
        ),
        formatShare(seconds, length),
      ),
  };
  const columns = [
    regionColumn(),
    quantityColumn('On the path', 'seconds', 's'),
    share,
    quantityColumn('Mean', 'mean', 's', 'Of all locations, without their waiting'),
    quantityColumn('Imbalance', 'imbalance', 's', 'What an even spread would save'),
    textColumn('Called from', 'callers', 'text name muted'),
  ];
  addSection(
    'critical',
    'Critical path',
    `The chain of work, ${formatQuantity(length, 's')} long, that decides when the run ends.`,
    new SortableTable('On the path').show(columns, rows),
    h(
      'div',
      {class: 'legend'},
      h('span', {}, swatch('var(--less)'), 'what the mean rank also does'),
      h('span', {}, swatch('var(--more)'), 'imbalance'),
    ),
  );
}
