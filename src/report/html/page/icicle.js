// The call tree as an icicle: callers above their callees, each as wide as its value.

/**
 * What an icicle shows of the page's tree.
 * @typedef {object} IcicleView
 * @property {number[]} own each node's width without its children
 * @property {(node: number) => string} color
 * @property {(node: number) => string} value a short text for the box
 * @property {(node: number) => (string | false)[]} describe
 * @property {(width: number) => string} describeMatches
 * @property {string} [part] what the values are of, unless that is the whole run
 */

/**
 * Where a box lies. If `narrow` has nodes, it stands for those children of the node.
 * @typedef {{node: number, level: number, start: number, share: number, narrow: number[]}} Place
 */

/**
 * The node that fills the width, and how many of its widest children are left out.
 * @typedef {{node: number, skipped: number}} Zoom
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

/** @type {AddressForm<Zoom>} */
const ZOOM_FORM = {
  format: ({node, skipped}) => (skipped > 0 ? `${node}.${skipped}` : String(node)),
  parse: (text) => {
    const [node, skipped = 0] = text.split('.').map(Number);
    const isValid = /^\d+(\.\d+)?$/.test(text) && node <= TREE.top;
    return isValid ? {node, skipped} : undefined;
  },
  isStep: true,
};

/**
 * What the page's icicle covers, for the panel: a text, if that is not all, and 1 for each node.
 * @type {Choice<{text: string, nodes: Uint8Array}>}
 */
const treeScope = new Choice({text: '', nodes: new Uint8Array()});

class Icicle {
  constructor() {
    /** @type {Choice<Zoom>} */
    this.zoomed = new Choice({node: TREE.top, skipped: 0});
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

    follow([this.zoomed], () => this.applyZoom());
    follow([this.search], () => this.draw());
    new ResizeObserver(() => {
      if (this.frames.clientWidth !== this.pixels) {
        requestAnimationFrame(() => this.draw());
      }
    }).observe(this.frames);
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
    // This comes after the menus, since a zoom is valid only with their choices.
    keepInAddress('zoom', this.zoomed, ZOOM_FORM);
    this.applyZoom();
  }

  get focus() {
    return this.zoomed.value.node;
  }

  get isZoomed() {
    return this.focus !== TREE.top || this.zoomed.value.skipped > 0;
  }

  /** The nodes that, with all below them, fill the width. */
  zoomRoots() {
    return this.zoomed.value.skipped > 0 ? this.widestChildren(this.focus) : [this.focus];
  }

  applyZoom() {
    if (!this.view) {
      return;
    }
    const roots = this.zoomRoots();
    if (this.isZoomed && !roots.some((node) => this.widths[node] > 0)) {
      this.zoomed.set({node: TREE.top, skipped: 0});
      return;
    }
    const nodes = new Uint8Array(TREE.top + 1);
    roots.forEach((node) => (nodes[node] = 1));
    TREE.parent.forEach((parent, node) => (nodes[node] ||= nodes[parent]));
    const narrow = this.zoomed.value.skipped > 0 ? 'the narrow paths below ' : '';
    const zoom = this.isZoomed && `zoomed to ${narrow}${nodeName(this.focus, 'label')}`;
    treeScope.set({text: [this.view.part, zoom].filter(Boolean).join(', '), nodes});
    this.draw();
  }

  /**
   * Zooms as a click does: the box gets the keyboard's focus, and nothing covers it.
   * @param {number} node
   * @param {number} [skipped]
   */
  zoom(node, skipped = 0) {
    this.zoomed.set({node, skipped});
    const frame = /** @type {HTMLElement} */ (this.frames.querySelector('.zoomed'));
    frame.focus({preventScroll: true});
    uncover(frame, this.frames);
  }

  /**
   * A second click on the box that fills the width leads on into the panel.
   * @param {number} node
   */
  choose(node) {
    const region = TREE.region[node];
    if (RUN && region !== NONE && node === this.focus && region === chosenRegion.value) {
      openPanel(chosenRegion, region);
    } else {
      chosenRegion.set(region);
    }
    if (node !== this.focus || this.zoomed.value.skipped > 0) {
      this.zoom(node);
    }
  }

  /**
   * @param {IcicleView} view
   * @param {Place} place
   */
  frame(view, {node, level, start, share, narrow}) {
    const isNarrow = narrow.length > 0;
    const color = !isNarrow && TREE.region[node] !== NONE ? view.color(node) : FOLDED_COLOR;
    const mark = isNarrow ? this.holdsMatch(narrow) && 'holds-match' : this.marks[node];
    const frame = h('button', {
      class: `frame ${mark || ''}`,
      style:
        `top: ${level * FRAME_HEIGHT}px; --left: ${cssPercent(start)}; ` +
        `width: ${cssPercent(share)}; background: ${color}`,
    });
    const letters = (share * this.pixels) / LETTER_WIDTH;
    const hasRoom = letters > 4;
    frame.tabIndex = hasRoom || mark ? 0 : -1;
    frame.classList.toggle('narrow', isNarrow);
    frame.classList.toggle('zoomed', !isNarrow && node === this.focus);
    if (isNarrow) {
      const count = TREE.children[node].filter((child) => this.widths[child] > 0).length;
      frame.title = `${formatNoun(narrow.length, 'path')} too narrow to draw`;
      frame.append(hasRoom ? frame.title : '');
      frame.addEventListener('click', () => this.zoom(node, count - narrow.length));
    } else {
      frame.dataset.node = String(node);
      const label = hasRoom ? nodeName(node, 'label') : '';
      // A number that is cut short would be misread.
      const withValue = hasRoom ? `${label} · ${view.value(node)}` : '';
      frame.append(withValue.length < letters ? withValue : label);
      frame.addEventListener('click', () => this.choose(node));
    }
    return frame;
  }

  /** @param {number[]} nodes */
  holdsMatch(nodes) {
    return nodes.some((node) => this.marks[node]);
  }

  /** The callers of the focus, from the top down; of a long chain, the nearest. */
  callers() {
    const chain = [];
    for (let node = this.focus; node !== TREE.top; node = TREE.parent[node]) {
      chain.push(TREE.parent[node]);
    }
    chain.reverse().splice(1, chain.length - MOST_LEVELS_ABOVE);
    return chain;
  }

  /** @param {number} node */
  widestChildren(node) {
    const children = TREE.children[node].filter((child) => this.widths[child] > 0);
    children.sort((a, b) => this.widths[b] - this.widths[a]);
    return node === this.focus ? children.slice(this.zoomed.value.skipped) : children;
  }

  /** @param {number} firstLevel */
  layOut(firstLevel) {
    const widthOf = (/** @type {number[]} */ nodes) => sum(nodes.map((node) => this.widths[node]));
    const whole = widthOf(this.zoomRoots());
    /** @type {Place[]} */
    const places = [{node: this.focus, level: firstLevel, start: 0, share: 1, narrow: []}];
    this.deeper.hidden = true;
    for (const {node, level, start, narrow} of places) {
      const children = narrow.length > 0 ? [] : this.widestChildren(node);
      if (children.length > 0 && level - firstLevel >= MOST_LEVELS) {
        this.deeper.hidden = false;
        continue;
      }
      const wide = children.filter((child) => this.widths[child] > NARROWEST_FRAME * whole);
      let next = start;
      for (const child of wide) {
        const share = this.widths[child] / whole;
        places.push({node: child, level: level + 1, start: next, share, narrow: []});
        next += share;
      }
      const rest = children.slice(wide.length);
      if (widthOf(rest) > NARROWEST_FRAME * whole || this.holdsMatch(rest)) {
        places.push({
          node,
          level: level + 1,
          start: next,
          share: widthOf(rest) / whole,
          narrow: rest,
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
    this.marks = markMatches(this.search.value, this.widths);
    this.status.textContent = this.search.value && describeSearch(view, this);
    this.frames.classList.toggle('searching', this.search.value !== '');
    const focused = this.frames.querySelector(':focus')?.getAttribute('data-node');
    const above = this.callers().map((node, level) =>
      this.frame(view, {node, level, start: 0, share: 1, narrow: []}),
    );
    const places = this.layOut(above.length);
    above.forEach((frame) => frame.classList.add('above'));
    fill(this.frames, [above, places.map((place) => this.frame(view, place))]);
    this.frames.style.height = `${(places[places.length - 1].level + 1) * FRAME_HEIGHT}px`;
    this.reset.hidden = !this.isZoomed;
    this.markChosen();
    if (focused !== undefined) {
      /** @type {HTMLElement | null} */
      const same = this.frames.querySelector(`[data-node="${focused}"]`);
      (same ?? find('.frame.zoomed')).focus({preventScroll: true});
    }
  }

  markChosen() {
    for (const frame of this.frames.querySelectorAll('button')) {
      const region = TREE.region[Number(frame.dataset.node)];
      frame.classList.toggle('chosen', region !== NONE && region === chosenRegion.value);
    }
  }
}
