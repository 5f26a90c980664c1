// The call tree of one run, by metric, cluster, and corrected or measured time.

/** Group 0 is the whole run, and group n + 1 is cluster n. The GPUs' groups come last. */
const chosenGroup = new Choice(0);
const showsMeasured = new Choice(0);

/** The arrays go by group, then measure, then node. A measure after the metrics is overhead. */
function treeShape() {
  const groups = numbersOf('tree_calls').length / TREE.top;
  return {groups, measures: numbersOf('tree_exclusive').length / TREE.top / groups};
}

/**
 * @param {'tree_inclusive' | 'tree_exclusive'} key
 * @param {number} group
 * @param {boolean} isMeasured
 * @returns {number[]} the chosen metric by node
 */
function treeValues(key, group, isMeasured) {
  const {measures} = treeShape();
  const layer = (/** @type {number} */ measure) => {
    const start = (group * measures + measure) * TREE.top;
    return numbersOf(key).slice(start, start + TREE.top);
  };
  const values = layer(chosenMetric.value);
  return isMeasured ? layer(METRICS.length).map((removed, node) => removed + values[node]) : values;
}

/**
 * Each node's inclusive value. A fold has none of its own, but holds all that it stands for.
 * @param {number} group
 * @param {boolean} isMeasured
 */
function inclusiveValues(group, isMeasured) {
  const own = treeValues('tree_exclusive', group, isMeasured);
  const values = treeValues('tree_inclusive', group, isMeasured);
  return [...values.map((value, node) => (TREE.folded[node] ? own[node] : value)), sum(own)];
}

function canShowMeasured() {
  return treeShape().measures > METRICS.length && chosenMetric.value === 0;
}

/** @returns {IcicleView} */
function runView() {
  const group = chosenGroup.value;
  const isMeasured = canShowMeasured() && showsMeasured.value === 1;
  const own = treeValues('tree_exclusive', group, isMeasured);
  const inclusive = inclusiveValues(group, isMeasured);
  const total = inclusive[TREE.top];
  const {name, size} = rowsOf('tree_groups')[group];
  const withShare = (/** @type {number} */ value) =>
    `${formatMetric(value)} (${formatShare(value, total)})`;
  return {
    own,
    color: (node) => regionColor(TREE.region[node]),
    value: (node) => formatMetric((RUN.tree_kind === 'flat' ? own[node] : null) ?? inclusive[node]),
    describe: (node) => [
      `Inclusive: ${withShare(inclusive[node])}`,
      node !== TREE.top && `Exclusive: ${withShare(own[node])}`,
      size > 1 && `Mean inclusive per ${memberNoun()}: ${formatMetric(inclusive[node] / size)}`,
      node !== TREE.top && formatNoun(numbersOf('tree_calls')[group * TREE.top + node], 'call'),
    ],
    describeMatches: withShare,
    part: [group > 0 && name, isMeasured && 'as measured'].filter(Boolean).join(', '),
  };
}

function familyLegend() {
  const used = new Set(TREE.region.map((region) => NAMES[region]?.family));
  return h(
    'div',
    {class: 'legend'},
    FAMILIES.filter((_, family) => used.has(family)).map(({name, color}) =>
      h('span', {}, swatch(color), name),
    ),
  );
}

function addRunTree() {
  if (!RUN || TREE.top === 0) {
    return;
  }
  const icicle = new Icicle();
  const groups = rowsOf('tree_groups').map(({name}) => name);
  const drawing = h('div', {}, icicle.elements, familyLegend());
  const noWidths = h('p', {class: 'note'}, 'This metric does not add up, so it gives no widths.');
  const timeMenu = h('span', {}, menu('Time', ['corrected', 'as measured'], showsMeasured));
  const combined = RUN.is_averaged ? 'means' : 'sums';
  const lead =
    RUN.tree_kind === 'flat'
      ? `No call paths were measured. Widths are exclusive values, summed over ${locationNoun()}s.`
      : `Callers lie above their callees; values are ${combined} over ${locationNoun()}s. ` +
        'Click to zoom.';
  addSection(
    'tree',
    RUN.tree_kind === 'estimated' ? 'Call tree (estimated)' : 'Call tree',
    lead,
    h(
      'div',
      {class: 'controls'},
      metricMenu(),
      menu(RUN.has_both_devices ? 'Part' : 'Cluster', groups, chosenGroup),
      timeMenu,
      icicle.controls,
    ),
    drawing,
    noWidths,
  );
  follow([chosenMetric, chosenGroup, showsMeasured], () => {
    timeMenu.hidden = !canShowMeasured();
    drawing.hidden = !isSum();
    noWidths.hidden = isSum();
    if (isSum()) {
      icicle.show(runView());
    }
  });
}
