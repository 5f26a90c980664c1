// The timeline by rank: a row for each thread or GPU stream, from which a stretch can be selected.

/** @typedef {{row: Row, top: number}} TimelineLane */

/**
 * @typedef {object} TimelineLayout
 * @property {TimelineLane[]} lanes from the top down
 * @property {{text: string, top: number}[]} headings
 * @property {number} pitch the pixels from one lane to the next
 * @property {number} height
 */

/** @typedef {{step: number, lane: number}} TimelineCell */

const TIMELINE_HEIGHT = 560;
const TIMELINE_LINE = 22;
const TIMELINE_LABEL = 14;
const TIMELINE_RANK_GAP = 6;
const TIMELINE_PAGE_STEPS = 32;
const TIMELINE_OTHERS = {label: 'other regions', color: '#9aa3ad'};
const TIMELINE_OTHER_MPI = {label: 'other MPI', color: '#d9a98c'};
const TIMELINE_SPARE_COLORS = ['#cc79a7', '#6b8e23', '#5b3f9e', '#c9d64f', '#0f5f66', '#f0b6d8'];

/**
 * By cell code. A region has its colour of the activity chart, or else a spare one while they last.
 * @returns {{region?: number, label: string, color: string}[]}
 */
function timelinePalette() {
  const layers = sum(numbersOf('timeline_seconds')) > 0 ? activityLayers() : [];
  const spare = [...TIMELINE_SPARE_COLORS];
  const named = TIMELINE_REGIONS.map((region) => {
    const isMpi = NAMES[region].family === MPI_FAMILY;
    const color =
      layers.find((layer) => layer.region === region)?.color ?? (!isMpi && spare.shift());
    const others = isMpi ? TIMELINE_OTHER_MPI : TIMELINE_OTHERS;
    return color ? {region, label: NAMES[region].label, color} : others;
  });
  return [{label: 'in no region', color: themeColor('--wash')}, TIMELINE_OTHERS, ...named];
}

/**
 * @param {boolean} byCluster
 * @returns {TimelineLayout}
 */
function timelineLayout(byCluster) {
  const bands = rowsOf('bands');
  const bandOf = (/** @type {Row} */ {band}) => (band < 0 ? Number.MAX_VALUE : band);
  const rows = [...TIMELINE_ROWS].sort(
    (a, b) => a.is_gpu - b.is_gpu || (byCluster ? bandOf(a) - bandOf(b) : 0),
  );
  const hasGpu = rows.some((row) => row.is_gpu);
  const pitch = Math.max(2, Math.min(TIMELINE_LINE, Math.floor(TIMELINE_HEIGHT / rows.length)));
  /** @type {TimelineLayout} */
  const layout = {lanes: [], headings: [], pitch, height: 0};
  const rankGap = rows.length > TIMELINE_RANKS.length && pitch > 4 ? TIMELINE_RANK_GAP : 0;
  for (const row of rows) {
    const device = hasGpu && (row.is_gpu ? 'GPU streams' : 'CPU threads');
    const band = bands.find((each) => each.band === row.band);
    const text = [device, byCluster && (band?.name ?? 'Not clustered')].filter(Boolean).join(' · ');
    if (text && text !== layout.headings.at(-1)?.text) {
      layout.headings.push({text, top: layout.height});
      layout.height += TIMELINE_LINE;
    } else if (row.rank !== (layout.lanes.at(-1)?.row ?? row).rank) {
      layout.height += rankGap;
    }
    layout.lanes.push({row, top: layout.height});
    layout.height += pitch;
  }
  return layout;
}

/**
 * A step is a pixel wide, and stretched to fill the parent.
 * @param {TimelineLayout} layout
 * @param {boolean} marksWaiting
 */
function timelineCells({lanes, pitch, height}, marksWaiting) {
  const canvas = h('canvas', {width: TIMELINE_STEPS, height});
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const palette = timelinePalette();
  const ink = themeColor('--ink');
  const thickness = pitch > 4 ? pitch - 1 : pitch;
  const mark = Math.ceil(0.35 * thickness);
  for (const {row, top} of lanes) {
    pen.globalAlpha = 1;
    for (const {0: run, index} of row.regions.matchAll(/(.)\1*/g)) {
      pen.fillStyle = palette[cellCode(row, index)].color;
      pen.fillRect(index, top, run.length, thickness);
    }
    pen.fillStyle = ink;
    for (const {0: run, index} of marksWaiting ? row.waiting.matchAll(/(.)\1*/g) : []) {
      pen.globalAlpha = cellWaiting(row, index);
      pen.fillRect(index, top + thickness - mark, run.length, mark);
    }
  }
  return canvas;
}

/**
 * Veils all but the chosen stretch.
 * @param {TimelineLayout} layout
 */
function timelineVeil({lanes, pitch, height}) {
  const canvas = h('canvas', {width: TIMELINE_STEPS, height});
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  if (chosenStretch.value) {
    const {first, last, ranks} = chosenStretch.value;
    pen.globalAlpha = 0.7;
    pen.fillStyle = themeColor('--card');
    pen.fillRect(0, 0, TIMELINE_STEPS, height);
    for (const {top} of lanes.filter(({row}) => ranks.includes(row.rank))) {
      pen.clearRect(first, top, last - first + 1, pitch);
    }
  }
  return canvas;
}

/**
 * As many as have room. Among thin lanes, only a rank's first gets one.
 * @param {TimelineLayout} layout
 */
function timelineLabels({lanes, pitch}) {
  let free = -Infinity;
  return lanes.map(({row, top}, at) => {
    const isFurther = lanes[at - 1]?.row.rank === row.rank && lanes[at - 1].top === top - pitch;
    if (top < free || (pitch < TIMELINE_LABEL && isFurther && !RUN.compares_threads)) {
      return null;
    }
    const isWhole = pitch >= TIMELINE_LABEL || RUN.compares_threads;
    const text = isWhole ? timelineRowName(row) : `rank ${row.rank}`;
    const style = `top: ${top + (pitch - TIMELINE_LABEL) / 2}px`;
    free = top + TIMELINE_LABEL;
    return h('div', {class: 'clip', style, title: text}, text);
  });
}

function timelineAxis() {
  const length = TIMELINE_STEPS * TIMELINE_STEP;
  const least = length / (innerWidth < 700 ? 4 : 12);
  const decade = 10 ** Math.floor(Math.log10(least));
  const gap = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  return range(Math.ceil((0.93 * length) / gap)).map((tick) =>
    h('span', {style: `left: ${(100 * tick * gap) / length}%`}, formatQuantity(tick * gap, 's')),
  );
}

/**
 * @param {Row} row
 * @param {number} step
 */
function describeTimelineCell(row, step) {
  const code = cellCode(row, step);
  const waiting = Math.round(100 * cellWaiting(row, step));
  return [
    NAMES[codeRegion(code)]?.label ?? (code === CELL_EMPTY ? 'in no region' : 'a rarer region'),
    timelineRowName(row),
    `${formatQuantity(TIMELINE_STEP, 's')} from ${formatQuantity(step * TIMELINE_STEP, 's')} on`,
    waiting > 0 && `waiting for about ${waiting}% of it`,
  ];
}

/**
 * Lets a drag, or the arrow keys with Shift, select the cells between two corners.
 * @param {HTMLElement} plot
 * @param {TimelineLayout} layout
 */
function addTimelineSelection(plot, {lanes, pitch}) {
  let anchor = {step: 0, lane: 0};
  let corner = anchor;
  /** @type {(step: number, lane: number) => TimelineCell} */
  const nearest = (step, lane) => ({
    step: Math.max(0, Math.min(TIMELINE_STEPS - 1, step)),
    lane: Math.max(0, Math.min(lanes.length - 1, lane)),
  });
  const cellAt = (/** @type {MouseEvent} */ {clientX, clientY}) => {
    const box = plot.getBoundingClientRect();
    const step = Math.floor(((clientX - box.left) / box.width) * TIMELINE_STEPS);
    return nearest(step, lanes.filter(({top}) => top + pitch <= clientY - box.top).length);
  };
  /** @type {(cell: TimelineCell, extend: boolean) => void} */
  const select = (cell, extend) => {
    [anchor, corner] = [extend ? anchor : cell, cell];
    const [first, last] = [anchor.step, corner.step].sort((a, b) => a - b);
    const [high, low] = [anchor.lane, corner.lane].sort((a, b) => a - b);
    const ranks = ranksOfRows(lanes.slice(high, low + 1).map(({row}) => row));
    chosenStretch.set({first, last, ranks});
  };
  const describe = (/** @type {TimelineCell} */ {step, lane}) =>
    describeTimelineCell(lanes[lane].row, step);

  addTooltip(plot, (event) => describe(cellAt(event)));
  plot.addEventListener('pointerdown', (event) => {
    if (event.button === 0) {
      plot.setPointerCapture(event.pointerId);
      select(cellAt(event), event.shiftKey);
    }
  });
  plot.addEventListener('pointermove', (event) => {
    if (plot.hasPointerCapture(event.pointerId)) {
      select(cellAt(event), true);
    }
  });
  plot.addEventListener('blur', hideTooltip);
  plot.addEventListener('keydown', (event) => {
    const move = timelineMove(event.key);
    if (event.key === 'Escape') {
      chosenStretch.set(null);
      hideTooltip();
    } else if (move && !event.altKey && !event.metaKey) {
      event.preventDefault();
      select(nearest(corner.step + move[0], corner.lane + move[1]), event.shiftKey);
      const box = plot.getBoundingClientRect();
      const x = box.left + (box.width * corner.step) / TIMELINE_STEPS;
      showTooltip(describe(corner), x, box.top + lanes[corner.lane].top);
    }
  });
}

/**
 * @param {string} key
 * @returns {[number, number] | undefined} in steps and lanes
 */
function timelineMove(key) {
  /** @type {Record<string, [number, number]>} */
  const moves = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
    PageUp: [-TIMELINE_PAGE_STEPS, 0],
    PageDown: [TIMELINE_PAGE_STEPS, 0],
    Home: [-TIMELINE_STEPS, 0],
    End: [TIMELINE_STEPS, 0],
  };
  return moves[key];
}

/**
 * @param {TimelineLayout} layout
 * @param {boolean} marksWaiting
 * @param {HTMLElement} veil
 */
function timelinePlot(layout, marksWaiting, veil) {
  const plot = h(
    'div',
    {
      class: 'timeline-plot',
      style: `height: ${layout.height}px`,
      tabindex: 0,
      role: 'application',
      'aria-label': 'Timeline. The arrow keys move, and with Shift they select a stretch.',
    },
    timelineCells(layout, marksWaiting),
    veil,
    layout.headings.map(({text, top}) => h('b', {class: 'clip', style: `top: ${top}px`}, text)),
  );
  addTimelineSelection(plot, layout);
  return h(
    'div',
    {class: 'timeline'},
    h('div', {class: 'timeline-labels'}, timelineLabels(layout)),
    plot,
    h('div', {class: 'timeline-axis'}, timelineAxis()),
  );
}

function timelineLegend() {
  const codes = new Set(TIMELINE_ROWS.flatMap((row) => [...new Set(row.regions)]));
  const used = timelinePalette().filter(
    (_, code) => code !== CELL_EMPTY && codes.has(String.fromCharCode(CELL_FIRST_CHARACTER + code)),
  );
  const entries = [...new Set(used)].sort(
    (a, b) => Number(a.region === undefined) - Number(b.region === undefined),
  );
  return h(
    'div',
    {class: 'legend'},
    entries.map(({region, label, color}) =>
      region === undefined ? h('span', {}, swatch(color), label) : regionButton(region, color),
    ),
    timelineHasWaits() && h('span', {}, h('i', {class: 'swatch timeline-wait'}), 'waiting'),
  );
}

function timelineHasWaits() {
  return TIMELINE_ROWS.some((row) => range(TIMELINE_STEPS).some((step) => cellWaiting(row, step)));
}

function stretchAdvice() {
  if (!chosenStretch.value) {
    const text =
      'Drag over a stretch, or use the arrow keys with Shift, for the command that opens it in ' +
      'Perfetto.';
    return [h('p', {class: 'note'}, text)];
  }
  const {first, last, ranks} = chosenStretch.value;
  const [{has_directory: hasDirectory}] = rowsOf('rank_timeline_facts');
  const length = formatQuantity((last - first + 1) * TIMELINE_STEP, 's');
  const text =
    `${length} from ${formatQuantity(first * TIMELINE_STEP, 's')} on, of ` +
    `${formatNoun(ranks.length, 'rank')}. ` +
    `Run this${hasDirectory ? '' : ' where the trace lies'}, ` +
    'and open the file in ui.perfetto.dev. ';
  return [
    h(
      'p',
      {class: 'note'},
      text,
      h('button', {class: 'timeline-clear', click: () => chosenStretch.set(null)}, 'Clear'),
    ),
    h('code', {class: 'timeline-command', tabindex: 0}, stretchCommand(chosenStretch.value)),
  ];
}

/** Says what a row is, and which have none. */
function timelineLead() {
  const hasGpu = TIMELINE_ROWS.some((row) => row.is_gpu);
  const noun = hasGpu ? 'thread or GPU stream' : threadNoun();
  const lacksRanks = TIMELINE_RANKS.length < RUN.ranks;
  const isWhole = TIMELINE_ROWS.length >= RUN.locations;
  const firsts = `the first threads${hasGpu ? ' and streams' : ''} of each`;
  const part = lacksRanks
    ? `${formatCount(TIMELINE_RANKS.length)} of the ${formatCount(RUN.ranks)} ranks, evenly ` +
      `spread${RUN.locations > RUN.ranks ? `, with ${firsts}` : ''}`
    : `${firsts} rank`;
  return (
    `A row is one ${noun}, coloured by the region that it was mostly in, in steps of ` +
    `${formatQuantity(TIMELINE_STEP, 's')}.` +
    (isWhole
      ? ''
      : ` There is room for only ${part}; a report of the trace with --ranks shows more.`)
  );
}

function addRankTimeline() {
  if (!hasRankTimeline()) {
    return;
  }
  const order = new Choice(0);
  const marks = new Choice(0);
  const veil = h('div');
  const picture = h('div');
  let layout = timelineLayout(false);
  const draw = () => {
    layout = timelineLayout(order.value === 1);
    fill(picture, [timelinePlot(layout, marks.value === 0, veil)]);
    fill(veil, [timelineVeil(layout)]);
  };
  follow([order, marks], draw);
  follow([chosenStretch], () => fill(veil, [timelineVeil(layout)]));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  keepInAddress('stretch', chosenStretch, stretchForm());
  addSection(
    'timeline',
    'Timeline',
    timelineLead(),
    h(
      'div',
      {class: 'controls'},
      menu('Order', rowsOf('bands').length > 1 ? ['by rank', 'by cluster'] : ['by rank'], order),
      menu('Waiting', timelineHasWaits() ? ['marked', 'not marked'] : ['marked'], marks),
    ),
    picture,
    timelineLegend(),
    TIMELINE_ROWS.some((row) => row.is_gpu) &&
      h('p', {class: 'note'}, 'Waits for a GPU, and in its collectives, are not marked.'),
    live([chosenStretch], stretchAdvice),
  );
}
