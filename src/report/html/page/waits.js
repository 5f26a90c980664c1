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
            causeName(row),
            h(
              'span',
              {class: 'muted'},
              ` (${formatShare(row.cause_seconds, row.seconds)})`,
              row.guessed ? ', guessed' : '',
              ![NONE, row.region].includes(row.cause_region) &&
                `, late to ${NAMES[row.cause_region].label}`,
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
    {...regionColumn('Waiting in'), cell: (/** @type {Row} */ row) => waitButton(row.index)},
    quantityColumn('Waited', 'seconds', 's'),
    textColumn('Kind', 'kind'),
    causeColumn(),
    textColumn('Called from', 'callers', 'text name muted'),
  ];
  const table = new SortableTable('Waited').show(columns, WAIT_SITES);
  table.addEventListener('click', ({target}) => {
    const button = /** @type {Element} */ (target).closest('tbody tr')?.querySelector('button');
    if (button && !button.contains(/** @type {Element} */ (target))) {
      button.focus();
      button.click();
    }
  });
  addSection(
    'waits',
    'Wait states',
    seconds > 0
      ? `Ranks and threads waited for each other for ${formatQuantity(seconds, 's')} in all.`
      : 'No waiting was found in the calls that could be examined.',
    h(
      'div',
      {class: 'columns wait-kinds'},
      h('div', {}, h('h3', {}, 'Waiting'), waitKinds(idle)),
      related.length > 0 &&
        h('div', {}, h('h3', {}, 'Related, and not part of that sum'), waitKinds(related)),
    ),
    table,
    WAIT_SITES.length > 0 &&
      h(
        'p',
        {class: 'note'},
        'Click a row to see who waited for whom and, if known, why and when.',
      ),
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
