// Colours that readers with any common kind of colour blindness can tell apart.

// In the order of rf_family in report/appearance.h.
const FAMILIES = [
  {name: 'program', color: 'var(--code)'},
  {name: 'MPI', color: 'var(--mpi)'},
  {name: 'threads and devices', color: 'var(--threads)'},
  {name: 'system and I/O', color: 'var(--system)'},
];
const MPI_FAMILY = 1;
const FOLDED_COLOR = 'var(--folded)';
const LINE_COLORS = ['#1f7fc4', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#8c8c8c'];
const WARM = '230, 110, 20';
const COOL = '30, 125, 200';

/**
 * The family's colour, in a shade that stays with the name.
 * @param {number} region
 */
function regionColor(region) {
  const {name, family} = NAMES[region];
  let hash = 0;
  for (let at = 0; at < name.length; at++) {
    hash = (hash * 31 + name.charCodeAt(at)) % 1009;
  }
  return `color-mix(in srgb, ${FAMILIES[family].color}, var(--card) ${(hash % 7) * 5}%)`;
}

/**
 * Translucent, so that it suits a light page and a dark one.
 * @param {number} level from -1, which is blue, to 1, which is orange
 */
function heatColor(level) {
  return `rgba(${level < 0 ? COOL : WARM}, ${Math.min(1, Math.abs(level)).toFixed(3)})`;
}

/**
 * For a canvas, which knows no CSS variables.
 * @param {string} name
 */
function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** @param {string} color */
function swatch(color) {
  return h('i', {class: 'swatch', style: `background: ${color}`});
}

/**
 * @param {string} low
 * @param {string} high
 * @param {string[]} colors at even steps between the two
 */
function rampLegend(low, high, colors) {
  const style = `background: linear-gradient(to right, ${colors}), var(--wash)`;
  return h(
    'div',
    {class: 'legend'},
    h('span', {}, low),
    h('i', {class: 'ramp', style}),
    h('span', {}, high),
  );
}

/**
 * Keeps the lighter regions visible beside the heaviest.
 * @param {number} level
 */
function heighten(level) {
  return Math.sign(level) * Math.abs(level) ** 0.65;
}

/**
 * Colours at even steps from a level up to 1, for rampLegend().
 * @param {number} from
 * @param {(level: number) => string} color
 */
function heightenedRamp(from, color) {
  return range(21).map((step) => color(heighten(from + ((1 - from) * step) / 20)));
}
