// Samples by binary, then symbol, then source line and instruction.

const chosenBinary = new Choice(0);
const chosenSymbol = new Choice(0);

/**
 * @param {string} heading
 * @param {Row[]} items
 * @param {Choice<number>} choice of an item's id
 * @param {string} plural what a row that folds several is called
 */
function sampleList(heading, items, choice, plural) {
  const total = sum(items.map((item) => item.samples));
  const rows = items.map(({id, name, label, samples, folded}) => {
    const cells = [
      h(
        'span',
        {class: 'clip', title: name},
        folded ? `other ${plural} (${formatCount(folded)})` : label || '(unknown)',
      ),
      shareBar(samples, total, folded ? FOLDED_COLOR : 'var(--more)'),
      h('span', {}, formatCount(samples)),
    ];
    return folded
      ? h('div', {class: 'muted'}, cells)
      : h(
          'button',
          {
            class: 'choice',
            'data-id': id,
            'aria-pressed': String(id === choice.value),
            click: () => {
              rows.forEach((row) =>
                row.setAttribute('aria-pressed', String(row.dataset.id === `${id}`)),
              );
              choice.set(id);
            },
          },
          cells,
        );
  });
  return [
    h('h3', {}, `${heading} · ${formatNoun(total, 'sample')}`),
    h('div', {class: 'choices'}, h('div', {class: 'bar-list'}, rows)),
  ];
}

/**
 * Rows shaded by their samples, scrolled to the hottest.
 * @param {string} heading
 * @param {{samples: number, place: string, code: string, isHeading?: boolean}[]} lines
 * @param {number} total
 */
function listing(heading, lines, total) {
  const most = largest(lines.map((line) => line.samples));
  const rows = lines.map(({samples, place, code, isHeading}) =>
    h(
      'tr',
      {
        class: isHeading ? 'source' : '',
        style: samples > 0 ? `background: ${heatColor(0.05 + (0.6 * samples) / most)}` : '',
      },
      h('td', {}, samples > 0 && formatCount(samples)),
      h('td', {}, samples > 0 && formatShare(samples, total)),
      h('td', {class: 'muted'}, place),
      h('td', {class: 'code'}, code),
    ),
  );
  const box = h('div', {class: 'listing'}, h('table', {}, h('tbody', {}, rows)));
  const hottest = rows[lines.findIndex((line) => line.samples === most)];
  requestAnimationFrame(() => (box.scrollTop = (hottest?.offsetTop ?? 0) - box.clientHeight / 2));
  return lines.length > 0 && h('div', {class: heading.toLowerCase()}, h('h3', {}, heading), box);
}

/** @param {Row} row */
function sourcePlace({file, line}) {
  return [file.split('/').pop(), line > 0 && line].filter(Boolean).join(':');
}

/**
 * Often only the instructions with samples have a line number; the others then join them by text.
 * @param {Row[]} rows
 */
function sourceLines(rows) {
  const keyOf = (/** @type {Row} */ row) => `${row.file}:${row.line}`;
  const numbered = new Map(rows.filter((row) => row.line > 0).map((row) => [row.source, row]));
  const lines = new Map();
  for (const row of rows.filter(({line, source}) => line > 0 || source)) {
    const known = row.line > 0 ? row : (numbered.get(row.source) ?? row);
    const key = known.line > 0 ? keyOf(known) : row.source;
    const line = lines.get(key) ?? {...known, place: sourcePlace(known), code: '', samples: 0};
    line.code ||= row.source;
    line.samples += row.samples;
    lines.set(key, line);
  }
  const inOrderOfAddress = [...lines.values()];
  return inOrderOfAddress.every((line) => line.line > 0)
    ? inOrderOfAddress.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    : inOrderOfAddress;
}

/**
 * Each instruction, below its line of source where that changes.
 * @param {Row[]} rows
 */
function assemblyLines(rows) {
  return rows
    .filter((row) => row.address)
    .flatMap((row, at, all) => {
      const instruction = {samples: row.samples, place: row.address, code: row.instruction};
      const isNew = row.source && row.source !== all[at - 1]?.source;
      const heading = {samples: 0, place: '', code: row.source.trim(), isHeading: true};
      return isNew ? [heading, instruction] : [instruction];
    });
}

/**
 * @param {Row | undefined} symbol
 * @param {Row[]} lines of all symbols
 */
function symbolListings(symbol, lines) {
  if (!symbol || symbol.folded) {
    return [];
  }
  const rows = lines.filter((line) => line.symbol === symbol.id);
  const listings = [
    listing('Source', sourceLines(rows), symbol.samples),
    listing('Assembly', assemblyLines(rows), symbol.samples),
  ];
  const unplaced =
    symbol.samples -
    sum(rows.filter((row) => row.address || row.line > 0 || row.source).map((row) => row.samples));
  return [
    h('div', {class: 'columns listings'}, listings),
    h(
      'p',
      {class: 'note'},
      `${symbol.name}: ${formatNoun(symbol.samples, 'sample')}`,
      unplaced > 0 && `, ${formatCount(unplaced)} of them with no line or address here`,
      '.',
    ),
  ];
}

function addSamples() {
  const withIds = (/** @type {string} */ key) =>
    rowsOf(key).map((row, id) => Object.assign(row, {id}));
  const [binaries, symbols] = [withIds('sample_binaries'), withIds('sample_symbols')];
  if (binaries.length === 0) {
    return;
  }
  const lines = rowsOf('sample_lines');
  const events = [...new Set(binaries.map((binary) => binary.event))];
  const event = new Choice(0);
  const ofEvent = () => binaries.filter((binary) => binary.event === events[event.value]);
  const ofBinary = () => symbols.filter((symbol) => symbol.binary === chosenBinary.value);
  follow([chosenBinary], () => chosenSymbol.set(ofBinary()[0]?.id ?? NONE));
  follow([event], () => chosenBinary.set(ofEvent()[0].id));
  addSection(
    'samples',
    'Samples',
    `Choose a binary, then a symbol, to see where ${
      events.length === 1 && events[0] ? `the samples of ${events[0]}` : 'its samples'
    } fell.`,
    h('div', {class: 'controls'}, menu('Event', events, event)),
    h(
      'div',
      {class: 'columns sample-lists'},
      live([event], () => sampleList('Binaries', ofEvent(), chosenBinary, 'binaries')),
      live([chosenBinary], () => sampleList('Symbols', ofBinary(), chosenSymbol, 'symbols')),
    ),
    live([chosenSymbol], () => symbolListings(symbols[chosenSymbol.value], lines)),
  );
}
