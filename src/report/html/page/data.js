// The data that rankfold wrote into the page, and the choices that all sections share.
// The scripts of this folder are joined into one module, with main.js last.

/**
 * @typedef {object} DataColumn
 * @property {string} name
 * @property {'integer' | 'real' | 'text'} type
 * @property {string} unit
 * @property {any[]} values
 */

/** @typedef {Record<string, any>} Row */

/** @type {Record<string, any[] | undefined>} */
const DATA = JSON.parse(document.getElementById('data')?.textContent ?? '{}');

/**
 * @param {string} key
 * @returns {DataColumn[]}
 */
function columnsOf(key) {
  return DATA[key] ?? [];
}

/**
 * @param {string} key
 * @returns {number[]}
 */
function numbersOf(key) {
  return DATA[key] ?? [];
}

/**
 * @param {string} key
 * @returns {Row[]} empty if the page has no such table
 */
function rowsOf(key) {
  const columns = columnsOf(key);
  return (columns[0]?.values ?? []).map((_, index) => {
    /** @type {Row} */
    const row = Object.create(null);
    for (const column of columns) {
      row[column.name] = column.values[index];
    }
    return row;
  });
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {number[]} values */
function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** @param {number} count */
function range(count) {
  return Array.from({length: count}, (_, index) => index);
}

/**
 * A value that several parts of the page follow.
 * @template T
 */
class Choice {
  /** @param {T} value */
  constructor(value) {
    this.value = value;
    /** @type {(() => void)[]} */
    this.followers = [];
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    this.followers.forEach((follower) => follower());
  }
}

/**
 * Calls `draw` now, and whenever one of the choices changes.
 * @param {Choice<any>[]} choices
 * @param {() => void} draw
 */
function follow(choices, draw) {
  choices.forEach((choice) => choice.followers.push(draw));
  draw();
}

const NONE = -1;
const RUN = rowsOf('run')[0];
const METRICS = rowsOf('metrics');
const NAMES = withDistinctLabels(rowsOf('names'));

const chosenMetric = new Choice(
  Math.max(
    0,
    METRICS.findIndex((metric) => metric.is_first),
  ),
);
const chosenRegion = new Choice(NONE);
const chosenWait = new Choice(NONE);
const chosenSection = new Choice('');

/**
 * Regions whose short labels would be the same get a mark that tells them apart.
 * @param {Row[]} names
 */
function withDistinctLabels(names) {
  /** @type {((name: Row) => string)[]} */
  const longerLabels = [
    (name) => {
      const line = / \[\{.*\} \{(\d+)/.exec(name.name)?.[1];
      const mark = name.module.split('/').pop() || (line && `line ${line}`);
      return mark ? `${name.label} [${mark}]` : name.label;
    },
    (name) => (name.module ? `${name.name} [${name.module}]` : name.name),
  ];
  names.forEach((name) => (name.label ||= name.name));
  for (const longerLabel of longerLabels) {
    const uses = new Map();
    names.forEach((name) => uses.set(name.label, (uses.get(name.label) ?? 0) + 1));
    for (const name of names.filter((each) => uses.get(each.label) > 1)) {
      name.label = longerLabel(name);
    }
  }
  return names;
}

/**
 * Whether a search finds a region, by its whole name, its binary, or its label as it is shown.
 * @param {Row} name
 * @param {string} text in lower case
 */
function isFoundBy({name, label, module}, text) {
  return [name, label, module].some((form) => form.toLowerCase().includes(text));
}

/**
 * @param {number} rank
 * @param {number} thread
 */
function locationName(rank, thread) {
  if (RUN.locations > RUN.threads) {
    // Streams are numbered on from the threads, and only the timeline's rows tell them apart.
    const row = rowsOf('rank_timeline').find((it) => it.rank === rank && it.thread === thread);
    return row ? timelineRowName(row) : `rank ${rank}, location ${thread}`;
  }
  return RUN.locations > RUN.ranks ? `rank ${rank}, thread ${thread}` : `rank ${rank}`;
}

/** What a run's threads are called: ranks, unless some rank has several. */
function threadNoun() {
  return RUN.threads > RUN.ranks ? 'thread' : 'rank';
}

/** The same for its threads and GPU streams together. */
function locationNoun() {
  return RUN.locations > RUN.threads ? 'location' : threadNoun();
}

/** What is clustered and drawn side by side. */
function memberNoun() {
  return RUN.compares_threads ? 'thread' : 'rank';
}

/** Only a sum has a total, shares and widths. */
function isSum() {
  return METRICS[chosenMetric.value].aggregate === 'sum';
}
