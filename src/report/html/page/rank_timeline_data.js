// The cells of the timeline by rank, and the command that opens a stretch of it.

/**
 * @typedef {object} Stretch
 * @property {number} first step
 * @property {number} last
 * @property {number[]} ranks ascending
 */

const TIMELINE_ROWS = rowsOf('rank_timeline');
const TIMELINE_REGIONS = rowsOf('rank_timeline_regions').map((row) => row.region);
const TIMELINE_RANKS = ranksOfRows(TIMELINE_ROWS);
const TIMELINE_STEPS = TIMELINE_ROWS[0]?.regions.length ?? 0;
const [TIMELINE_STEP] = numbersOf('rank_timeline_step');

// As timeline_section.c encodes a cell.
const CELL_FIRST_CHARACTER = '?'.charCodeAt(0);
const CELL_PERCENT = 2;
const CELL_EMPTY = 0;
const CELL_FIRST_NAMED = 2;

/** @type {Choice<Stretch | null>} */
const chosenStretch = new Choice(/** @type {Stretch | null} */ (null));

function hasRankTimeline() {
  return TIMELINE_ROWS.length > 0;
}

/**
 * @param {Row[]} rows
 * @returns {number[]}
 */
function ranksOfRows(rows) {
  return [...new Set(rows.map((row) => row.rank))].sort((a, b) => a - b);
}

/**
 * @param {Row} row
 * @param {number} step
 */
function cellCode(row, step) {
  return row.regions.charCodeAt(step) - CELL_FIRST_CHARACTER;
}

/**
 * @param {number} code
 * @returns {number} NONE for an empty cell, and for a region that the page does not name
 */
function codeRegion(code) {
  return TIMELINE_REGIONS[code - CELL_FIRST_NAMED] ?? NONE;
}

/**
 * The share of the step that was spent waiting, from 0 to 1.
 * @param {Row} row
 * @param {number} step
 */
function cellWaiting(row, step) {
  return ((row.waiting.charCodeAt(step) - CELL_FIRST_CHARACTER) * CELL_PERCENT) / 100;
}

/** @param {Row} row */
function timelineRowName({rank, thread, is_gpu: isGpu, name}) {
  if (isGpu) {
    return `rank ${rank}, ${name || `GPU stream ${thread}`}`;
  }
  return RUN.threads > RUN.ranks ? `rank ${rank}, thread ${thread}` : `rank ${rank}`;
}

/**
 * As --ranks takes them: 0-3,64.
 * @param {number[]} ranks ascending
 */
function rankRanges(ranks) {
  const firsts = ranks.filter((rank, at) => ranks[at - 1] !== rank - 1);
  const lasts = ranks.filter((rank, at) => ranks[at + 1] !== rank + 1);
  return firsts.map((first, at) => (first < lasts[at] ? `${first}-${lasts[at]}` : first)).join(',');
}

/**
 * The time at which a step begins, in seconds, to a thousandth of a step.
 * @param {number} step
 */
function stepTime(step) {
  const digits = Math.max(1, Math.ceil(3 - Math.log10(TIMELINE_STEP)));
  return `${(step * TIMELINE_STEP).toFixed(Math.min(digits, 100)).replace(/\.?0+$/, '')}s`;
}

/** @param {Stretch} stretch */
function stretchCommand({first, last, ranks}) {
  const [{command}] = rowsOf('rank_timeline_facts');
  const time = `${stepTime(first)}:${stepTime(last + 1)}`;
  return `${command} --ranks ${rankRanges(ranks)} --time ${time} -o stretch.pftrace`;
}

/** @returns {AddressForm<Stretch | null>} */
function stretchForm() {
  return {
    format: (stretch) =>
      stretch ? `${stretch.first}-${stretch.last}_${rankRanges(stretch.ranks)}` : '',
    parse: (text) => {
      const [[first, last], ...ranges] = text
        .split(/[_,]/)
        .map((part) => part.split('-').map((number) => parseInt(number, 10)));
      const ranks = TIMELINE_RANKS.filter((rank) =>
        ranges.some(([low, high = low]) => low <= rank && rank <= high),
      );
      const isValid = first <= last && last < TIMELINE_STEPS && ranks.length > 0;
      return isValid ? {first, last, ranks} : undefined;
    },
  };
}

/**
 * Goes to the timeline, and selects the steps around a time, on those of the ranks that it has.
 * @param {{ranks: number[], start: number, end: number}} wanted in seconds since the trace's start
 */
function showInTimeline({ranks, start, end}) {
  const shown = TIMELINE_RANKS.filter((rank) => ranks.includes(rank));
  const last = Math.max(0, Math.min(TIMELINE_STEPS, Math.ceil(end / TIMELINE_STEP)) - 1);
  const first = Math.max(0, Math.min(last, Math.floor(start / TIMELINE_STEP)));
  chosenStretch.set(shown.length > 0 ? {first, last, ranks: shown} : null);
  chosenSection.set('timeline');
}
