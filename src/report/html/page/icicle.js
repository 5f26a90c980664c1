// The call tree as an icicle: callers above their callees, each as wide as its value.

/**
 * What an icicle shows of the page's tree.
 * @typedef {object} IcicleView
 * @property {number[]} own each node's width without its children
 * @property {(node: number) => string} color
 * @property {(node: number) => string} value a short text for the box
 * @property {(node: number) => (string | false)[]} describe
 * @property {(width: number) => string} describeMatches
 */

/**
 * Where a box lies. If `narrow` is above 0, it stands for that many children of the node.
 * @typedef {{node: number, level: number, start: number, share: number, narrow: number}} Place
 */

const FRAME_HEIGHT = 24;
const LETTER_WIDTH = 6.6;
const NARROWEST_FRAME = 0.002;
const MOST_LEVELS = 40;
const MOST_LEVELS_ABOVE = 12;

/** Parents come before their children. An added last node, the top, stands for the whole. */
const TREE = (() => {
  const [parents, regions, folded] = columnsOf('tree').map((column) => column.values);
  const top = parents?.length ?? 0;
  /** @type {number[]} */
  const parent = (parents ?? []).map((node) => (node === NONE ? top : node));
  /** @type {number[][]} */
  const children = range(top + 1).map(() => []);
  parent.forEach((above, node) => children[above].push(node));
  /** @type {number[]} */
  const region = [...(regions ?? []), NONE];
  return {top, parent, children, region, folded};
})();

/**
 * Each node's value with all below it, the top included.
 * @param {number[]} own
 */
function sumUpwards(own) {
  const sums = [...own, 0];
  for (let node = TREE.top - 1; node >= 0; node--) {
    sums[TREE.parent[node]] += sums[node];
  }
  return sums;
}

/**
 * @param {number} node
 * @param {'name' | 'label'} form
 * @returns {string}
 */
function nodeName(node, form) {
  if (node === TREE.top) {
    return 'all';
  }
  return NAMES[TREE.region[node]]?.[form] ?? formatNoun(TREE.folded[node], 'folded path');
}

class Icicle {
  constructor() {
    this.focus = new Choice(TREE.top);
    this.skipped = 0;
    this.pixels = 0;
    this.search = new Choice('');
    this.status = h('span', {class: 'muted', role: 'status'});
    this.frames = h('div', {class: 'icicle'});
    this.deeper = h('p', {class: 'note'}, 'The tree goes deeper: click a box to see below it.');
    this.reset = h('button', {class: 'plain-button', click: () => this.zoom(TREE.top)}, 'Zoom out');
    this.controls = [searchBox('Search the tree', this.search), this.reset, this.status];
    this.elements = [this.frames, this.deeper];
    /** @type {IcicleView | undefined} */
    this.view = undefined;
    /** @type {number[]} */
    this.widths = [];
    /** @type {string[]} */
    this.marks = [];

    follow([this.focus, this.search], () => this.draw());
    addEventListener('resize', () => this.draw());
    follow([chosenRegion], () => this.markChosen());
    addTooltip(this.frames, ({target}) => {
      const node = Number(/** @type {HTMLElement} */ (target).dataset.node ?? NONE);
      return node === NONE || !this.view
        ? []
        : [nodeName(node, 'name'), ...this.view.describe(node)];
    });
  }

  /** @param {IcicleView} view */
  show(view) {
    this.view = view;
    this.widths = sumUpwards(view.own.map((width) => Math.max(0, width)));
    this.zoom(this.widths[this.focus.value] > 0 ? this.focus.value : TREE.top);
  }

  /**
   * Marks the matches and what lies above them, so that one too narrow to draw can be found.
   * @param {IcicleView} view
   */
  findMatches(view) {
    const text = this.search.value;
    const isMatch = NAMES.map(({name}) => text !== '' && name.toLowerCase().includes(text));
    const isBelowMatch = new Uint8Array(TREE.top + 1);
    let count = 0;
    let width = 0;
    this.marks = new Array(TREE.top + 1).fill('');
    TREE.parent.forEach((parent, node) => {
      const matches = isMatch[TREE.region[node]] && this.widths[node] > 0;
      isBelowMatch[node] = matches ? 1 : isBelowMatch[parent];
      if (matches) {
        this.marks[node] = 'match';
        count++;
        width += isBelowMatch[parent] ? 0 : this.widths[node];
      }
    });
    for (let node = TREE.top - 1; node >= 0; node--) {
      this.marks[TREE.parent[node]] ||= this.marks[node] && 'holds-match';
    }
    this.status.textContent =
      text && `${formatNoun(count, 'path')}: ${view.describeMatches(width)}`;
    this.frames.classList.toggle('searching', text !== '');
  }

  /**
   * @param {number} node
   * @param {number} [skipped] how many of its widest children to leave out
   */
  zoom(node, skipped = 0) {
    this.skipped = skipped;
    this.focus.set(node);
  }

  /**
   * @param {IcicleView} view
   * @param {Place} place
   */
  frame(view, {node, level, start, share, narrow}) {
    const color = narrow === 0 && TREE.region[node] !== NONE ? view.color(node) : FOLDED_COLOR;
    const frame = h('button', {
      class: `frame ${narrow > 0 ? 'narrow' : this.marks[node]}`,
      style:
        `top: ${level * FRAME_HEIGHT}px; left: ${cssPercent(start)}; ` +
        `width: ${cssPercent(share)}; background: ${color}`,
    });
    const letters = (share * this.pixels) / LETTER_WIDTH;
    const hasRoom = letters > 4;
    frame.tabIndex = hasRoom ? 0 : -1;
    if (narrow > 0) {
      const count = TREE.children[node].filter((child) => this.widths[child] > 0).length;
      frame.title = `${formatNoun(narrow, 'path')} too narrow to draw`;
      frame.append(hasRoom ? frame.title : '');
      frame.addEventListener('click', () => this.zoom(node, count - narrow));
    } else {
      frame.dataset.node = String(node);
      const label = hasRoom ? nodeName(node, 'label') : '';
      // A number that is cut short would be misread.
      const withValue = hasRoom ? `${label} · ${view.value(node)}` : '';
      frame.append(withValue.length < letters ? withValue : label);
      frame.addEventListener('click', () => {
        this.zoom(node);
        chosenRegion.set(TREE.region[node]);
      });
    }
    return frame;
  }

  /** The callers of the focus, from the top down; of a long chain, the nearest. */
  callers() {
    const chain = [];
    for (let node = this.focus.value; node !== TREE.top; node = TREE.parent[node]) {
      chain.push(TREE.parent[node]);
    }
    chain.reverse().splice(1, chain.length - MOST_LEVELS_ABOVE);
    return chain;
  }

  /** @param {number} node */
  widestChildren(node) {
    const children = TREE.children[node].filter((child) => this.widths[child] > 0);
    children.sort((a, b) => this.widths[b] - this.widths[a]);
    return node === this.focus.value ? children.slice(this.skipped) : children;
  }

  /** @param {number} firstLevel */
  layOut(firstLevel) {
    const widthOf = (/** @type {number[]} */ nodes) => sum(nodes.map((node) => this.widths[node]));
    const focus = this.focus.value;
    const whole = widthOf(this.skipped > 0 ? this.widestChildren(focus) : [focus]);
    /** @type {Place[]} */
    const places = [{node: focus, level: firstLevel, start: 0, share: 1, narrow: 0}];
    this.deeper.hidden = true;
    for (const {node, level, start, narrow} of places) {
      const children = narrow > 0 ? [] : this.widestChildren(node);
      if (children.length > 0 && level - firstLevel >= MOST_LEVELS) {
        this.deeper.hidden = false;
        continue;
      }
      const wide = children.filter((child) => this.widths[child] > NARROWEST_FRAME * whole);
      let next = start;
      for (const child of wide) {
        const share = this.widths[child] / whole;
        places.push({node: child, level: level + 1, start: next, share, narrow: 0});
        next += share;
      }
      const rest = children.slice(wide.length);
      if (widthOf(rest) > NARROWEST_FRAME * whole) {
        places.push({
          node,
          level: level + 1,
          start: next,
          share: widthOf(rest) / whole,
          narrow: rest.length,
        });
      }
    }
    return places;
  }

  draw() {
    const view = this.view;
    if (!view) {
      return;
    }
    this.pixels = this.frames.clientWidth;
    this.findMatches(view);
    const above = this.callers().map((node, level) =>
      this.frame(view, {node, level, start: 0, share: 1, narrow: 0}),
    );
    const places = this.layOut(above.length);
    above.forEach((frame) => frame.classList.add('above'));
    fill(this.frames, [above, places.map((place) => this.frame(view, place))]);
    this.frames.style.height = `${(places[places.length - 1].level + 1) * FRAME_HEIGHT}px`;
    this.reset.hidden = this.focus.value === TREE.top && this.skipped === 0;
    this.markChosen();
  }

  markChosen() {
    for (const frame of this.frames.querySelectorAll('button')) {
      const region = TREE.region[Number(frame.dataset.node)];
      frame.classList.toggle('chosen', region !== NONE && region === chosenRegion.value);
    }
  }
}
