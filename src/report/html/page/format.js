// Numbers as people read them.

const WHOLE_NUMBER = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});

/** @type {Record<string, [string, number][]>} */
const UNIT_STEPS = {
  s: [
    ['s', 1],
    ['ms', 1e-3],
    ['µs', 1e-6],
    ['ns', 1e-9],
  ],
  B: [
    ['TB', 1e12],
    ['GB', 1e9],
    ['MB', 1e6],
    ['kB', 1e3],
    ['B', 1],
  ],
  large: [
    ['P', 1e15],
    ['T', 1e12],
    ['G', 1e9],
    ['M', 1e6],
  ],
};

/**
 * Three significant digits, in the first of the falling steps that the value reaches.
 * @param {number} value
 * @param {[string, number][]} steps
 */
function inSteps(value, steps) {
  const [name, size] =
    steps.find((step) => Math.abs(value) >= 0.9995 * step[1]) ?? steps[steps.length - 1];
  const scaled = Math.abs(value / size);
  if (scaled >= 99.95 || (name === 'B' && Number.isInteger(value))) {
    return `${WHOLE_NUMBER.format(value / size)} ${name}`;
  }
  return `${(value / size).toFixed(scaled >= 9.995 ? 1 : 2)} ${name}`;
}

/** @param {number} value */
function formatCount(value) {
  if (Math.abs(value) >= 1e7) {
    return inSteps(value, UNIT_STEPS.large);
  }
  return Math.abs(value) < 1000 ? String(Number(value.toPrecision(3))) : WHOLE_NUMBER.format(value);
}

/**
 * @param {number | null} value
 * @param {string} unit
 * @returns {string}
 */
function formatQuantity(value, unit) {
  if (value === null || !Number.isFinite(value)) {
    return '–';
  }
  switch (unit) {
    case 's':
    case 'B':
      return value === 0 ? `0 ${unit}` : inSteps(value, UNIT_STEPS[unit]);
    case 'us':
      return formatQuantity(value / 1e6, 's');
    case '%':
      return `${value.toFixed(1)}%`;
    case 'x':
      return `${value < 10 ? value.toFixed(2) : formatCount(value)}×`;
    case '':
    case '#':
    case 'count':
    case 'counts':
      return formatCount(value);
    default:
      return `${formatCount(value)} ${unit}`;
  }
}

/**
 * @param {number | null} value
 * @param {string} unit
 */
function formatChange(value, unit) {
  return `${value !== null && value > 0 ? '+' : ''}${formatQuantity(value, unit)}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  return formatQuantity((100 * part) / whole, '%');
}

/**
 * A value of the chosen metric.
 * @param {number | null} value
 */
function formatMetric(value) {
  return formatQuantity(value, METRICS[chosenMetric.value].unit);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatNoun(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
