// What a search finds in the call tree.

/**
 * The nodes that pass a test and lie below no other that does, so that their values add up.
 * @param {(node: number) => boolean} isWanted
 */
function outermostNodes(isWanted) {
  const isCovered = new Uint8Array(TREE.top + 1);
  return range(TREE.top).filter((node) => {
    const isBelow = isCovered[TREE.parent[node]] === 1;
    isCovered[node] = Number(isBelow || isWanted(node));
    return !isBelow && isWanted(node);
  });
}

/**
 * Marks the matches and what lies above them, so that one too narrow to draw can be found.
 * @param {string} text
 * @param {number[]} widths
 * @returns {string[]} each node's class, or ""
 */
function markMatches(text, widths) {
  const marks = new Array(TREE.top + 1).fill('');
  if (text === '') {
    return marks;
  }
  const isMatch = NAMES.map((name) => isFoundBy(name, text));
  for (const {node, region} of rowsOf('tree_folded_regions')) {
    marks[node] ||= isMatch[region] && widths[node] > 0 ? 'holds-match' : '';
  }
  for (let node = TREE.top - 1; node >= 0; node--) {
    if (isMatch[TREE.region[node]] && widths[node] > 0) {
      marks[node] = 'match';
    }
    marks[TREE.parent[node]] ||= marks[node] && 'holds-match';
  }
  return marks;
}

/**
 * Adds up the matches, and says of what.
 * @param {IcicleView} view
 * @param {Icicle} icicle
 */
function describeSearch(view, {marks, widths, isZoomed}) {
  /** @type {(place: string, isInPlace: (node: number) => boolean) => string} */
  const describe = (place, isInPlace) => {
    const isMatch = (/** @type {number} */ node) => marks[node] === 'match' && isInPlace(node);
    const paths = formatNoun(range(TREE.top).filter(isMatch).length, 'path');
    const width = sum(outermostNodes(isMatch).map((node) => widths[node]));
    return `${paths}${place}: ${view.describeMatches(width)}`;
  };
  return [
    isZoomed && describe(' in this zoom', (node) => treeScope.value.nodes[node] === 1),
    describe(isZoomed ? ' in the whole tree' : '', () => true),
    TREE.folded.some((count, node) => count > 0 && marks[node]) && 'more in folded paths',
    view.part,
  ]
    .filter(Boolean)
    .join(' · ');
}
