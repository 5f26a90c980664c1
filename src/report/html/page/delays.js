// The call paths that caused a traced run's waiting.

/**
 * @param {number} waited by all locations, in seconds
 * @param {number} highest of all rows
 * @returns {TableColumn}
 */
function delayShareColumn(waited, highest) {
  return {
    heading: 'Share of the waiting',
    value: (row) => row.seconds,
    cell: ({seconds, direct, indirect}) =>
      h(
        'div',
        {class: 'share wide'},
        track([direct / highest, 'var(--more)'], [indirect / highest, 'var(--less)']),
        formatShare(seconds, waited),
      ),
  };
}

/** @returns {TableColumn} */
function delayRankColumn() {
  return {
    heading: 'Largest part',
    style: 'text',
    value: (row) => row.rank,
    cell: ({rank, rank_seconds: part, seconds}) =>
      h(
        'span',
        {},
        `rank ${rank}`,
        seconds > 0 && h('span', {class: 'muted'}, ` (${formatShare(part, seconds)})`),
      ),
  };
}

function addRootCauses() {
  const rows = rowsOf('root_causes');
  if (!rows.some((row) => row.seconds > 0)) {
    return;
  }
  const [waited, unattributed] = numbersOf('delay_totals');
  const idle = quantityColumn('Idle threads', 'idle', 's', 'For serial code; it is not waiting');
  const columns = [
    regionColumn('Caused by'),
    quantityColumn('Waiting', 'seconds', 's', 'Summed over all that waited'),
    delayShareColumn(waited, largest(rows.map((row) => row.seconds))),
    quantityColumn('Direct', 'direct', 's', 'Of those that waited for this rank or thread'),
    quantityColumn('Indirect', 'indirect', 's', 'Passed on by others that were kept waiting'),
    ...(rows.some((row) => row.idle > 0) ? [idle] : []),
    delayRankColumn(),
    textColumn('Called from', 'callers', 'text name muted'),
  ];
  const rest = unattributed > 0 ? ` For ${formatQuantity(unattributed, 's')} none was found.` : '';
  const total = formatQuantity(waited, 's');
  const lead = RUN.is_part
    ? `The call paths of this part whose delays began ${total} of waiting, anywhere in the run.`
    : `The call paths whose delays began the ${total} of waiting.`;
  addSection(
    'delays',
    'Root causes',
    lead + rest,
    new SortableTable('Waiting').show(columns, rows),
    h(
      'div',
      {class: 'legend'},
      h('span', {}, swatch('var(--more)'), 'direct'),
      h('span', {}, swatch('var(--less)'), 'through other waits'),
    ),
  );
}
