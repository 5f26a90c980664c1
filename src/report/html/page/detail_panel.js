// The panel that opens for a region or a wait: beside the page, or below it in a narrow window.

/** Where the keyboard's focus returns to. @type {{element?: HTMLElement, section?: HTMLElement}} */
const panelOpener = {};

/**
 * Shows a region or a wait, and moves the keyboard's focus to it.
 * @param {Choice<number>} choice
 * @param {number} value
 */
function openPanel(choice, value) {
  const opener = /** @type {HTMLElement | null} */ (document.querySelector('main :focus'));
  if (opener) {
    panelOpener.element = opener;
    panelOpener.section = opener.closest('section') ?? undefined;
  }
  choice.set(value);
  find('#detail').scrollTop = 0;
  find('#detail').focus({preventScroll: true});
  if (opener?.isConnected) {
    uncover(opener, opener);
  }
}

function closePanel() {
  const {element, section} = panelOpener;
  if (find('#detail').matches(':focus-within')) {
    /** @type {HTMLElement | null | undefined} */
    const redrawn = section?.querySelector('.frame.zoomed');
    (element?.isConnected ? element : (redrawn ?? section))?.focus({preventScroll: true});
  }
  chosenRegion.set(NONE);
  chosenWait.set(NONE);
}

/**
 * Scrolls so that the panel leaves all from the top of `first` to the bottom of `last` in view, or
 * as much of the top as fits.
 * @param {HTMLElement} first
 * @param {HTMLElement} last
 */
function uncover(first, last) {
  const panel = find('#detail').getBoundingClientRect();
  const floor = panel.top > 0 ? panel.top : innerHeight;
  const ceiling = Math.max(0, find('nav').getBoundingClientRect().bottom);
  const margin = 12;
  const covered = Math.max(0, last.getBoundingClientRect().bottom + margin - floor);
  scrollBy(0, Math.min(covered, first.getBoundingClientRect().top - margin - ceiling));
}

/**
 * @param {string} heading
 * @param {Child} subheading
 */
function panelHeader(heading, subheading) {
  return h(
    'header',
    {},
    h('div', {}, h('h2', {}, heading), subheading),
    h('button', {class: 'plain-button', click: closePanel}, 'Close'),
  );
}

function panelContent() {
  if (chosenRegion.value !== NONE) {
    return regionDetail(chosenRegion.value);
  }
  return chosenWait.value === NONE ? [] : waitDetail(WAIT_SITES[chosenWait.value]);
}

function drawPanel() {
  const panel = find('#detail');
  const hadFocus = panel.matches(':focus-within');
  const anchor = document.querySelector('main :focus');
  const topOf = () => anchor?.getBoundingClientRect().top ?? 0;
  const top = topOf();
  fill(panel, panelContent());
  panel.hidden = !panel.hasChildNodes();
  // The panel narrows the page, which must not move what the reader is looking at.
  scrollBy(0, topOf() - top);
  if (hadFocus) {
    panel.focus({preventScroll: true});
  }
  for (const [name, choice] of Object.entries({region: chosenRegion, wait: chosenWait})) {
    for (const button of document.querySelectorAll(`[data-${name}]`)) {
      button.classList.toggle(
        'chosen',
        Number(button.getAttribute(`data-${name}`)) === choice.value,
      );
    }
  }
}

function addDetail() {
  keepInAddress('region', chosenRegion, oneOf(NAMES.map(({label}) => label)));
  keepInAddress('wait', chosenWait, {
    ...oneOf(WAIT_SITES.map(({index}) => String(index + 1))),
    isStep: true,
  });
  for (const [choice, other] of [
    [chosenRegion, chosenWait],
    [chosenWait, chosenRegion],
  ]) {
    follow([choice], () => choice.value !== NONE && other.set(NONE));
  }
  addEventListener('keydown', ({key}) => key === 'Escape' && closePanel());
  if (RUN) {
    follow([chosenRegion, chosenWait, chosenMetric, treeScope], drawPanel);
  }
}
