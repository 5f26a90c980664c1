// What the panel shows of the chosen wait: who waited for whom, why that one was late, and when.

const WAIT_SITES = rowsOf('wait_sites').map((site, index) => Object.assign(site, {index}));

/** Below this share of a wait, what its cause's own work leaves open is not looked into. */
const LEAST_UNEXPLAINED = 0.05;

/**
 * @param {Row} site
 * @param {'waits' | 'longest' | 'late_work' | 'late_waits' | 'origins'} list
 */
function waitList(site, list) {
  return rowsOf('wait_lists').filter((item) => item.site === site.index && item.list === list);
}

/** @param {Row} wait */
function causeName({cause_rank: rank, cause_thread: thread}) {
  return rank === NONE ? 'no single cause' : locationName(rank, thread);
}

/**
 * The name of a waiting call, which opens its row of wait states when clicked.
 * @param {number} index
 */
function waitButton(index) {
  return h(
    'button',
    {class: 'region clip', 'data-wait': index, click: () => openPanel(chosenWait, index)},
    swatch(regionColor(WAIT_SITES[index].region)),
    NAMES[WAIT_SITES[index].region].label,
  );
}

/**
 * @param {string} name of the list's class
 * @param {Row[]} items
 * @param {(item: Row) => Child[]} label
 */
function secondsList(name, items, label) {
  const bars = items.map((item) => ({
    label: h('div', {}, label(item)),
    value: item.seconds,
    text: formatQuantity(item.seconds, 's'),
  }));
  return h('div', {class: name}, barList(bars, items[0].seconds, 'var(--more)'));
}

/**
 * @param {Row} item
 * @param {string} remark
 */
function pathLabel({own_site: site, region, callers}, remark) {
  return [
    site === NONE ? regionButton(region) : waitButton(site),
    h('small', {}, [remark, callers && `in ${callers}`].filter(Boolean).join(', ')),
  ];
}

/** @param {Row} site */
function whoWaited(site) {
  const waits = waitList(site, 'waits');
  const rest = site.seconds - sum(waits.map((wait) => wait.seconds));
  return (
    waits.length > 0 &&
    h(
      'div',
      {},
      h('h3', {}, 'Who waited for whom'),
      secondsList('pairs', waits, (wait) => [
        locationName(wait.rank, wait.thread),
        ' ',
        h('span', {class: 'muted late'}, `for ${causeName(wait)}`),
      ]),
      rest > 1e-3 * site.seconds &&
        h('p', {class: 'note'}, `And ${formatQuantity(rest, 's')} in shorter waits.`),
    )
  );
}

/**
 * Delay costs are kept by kind of wait, not by its call path. So they bound from above what the
 * late location's work adds to this wait.
 * @param {Row} site
 */
function whyLate(site) {
  if (site.cause_rank === NONE) {
    return [];
  }
  const late = causeName(site);
  if (!rowsOf('wait_sums')[site.index].has_cause) {
    const text = `The selection leaves out ${late}, so this page cannot tell why it was late.`;
    return [h('p', {class: 'lead left-out'}, text)];
  }
  if (rowsOf('root_causes').length === 0) {
    return [];
  }
  const unexplained = site.cause_seconds - rowsOf('wait_sums')[site.index].late_work;
  const isPassedOn = unexplained > LEAST_UNEXPLAINED * site.cause_seconds;
  /** @type {(heading: string, lead: string, list: Child) => Child} */
  const part = (heading, lead, list) =>
    list && h('div', {}, h('h3', {}, heading), h('p', {class: 'lead'}, lead), list);
  /** @type {(list: Parameters<waitList>[1], remark: (item: Row) => string) => Child} */
  const paths = (list, remark) => {
    const items = waitList(site, list).filter((item) => item.seconds > 0.01 * site.cause_seconds);
    return items.length > 0 && secondsList(list, items, (item) => pathLabel(item, remark(item)));
  };
  return [
    part(
      `What ${late} was doing`,
      'Its delays, by all the waiting of this kind that they caused, here or elsewhere.',
      paths('late_work', () => ''),
    ),
    isPassedOn &&
      part(
        `Where ${late} itself waited`,
        `At least ${formatQuantity(unexplained, 's')} of the wait for it is not due to its own ` +
          'work. These are its largest waits in the run.',
        paths('late_waits', (wait) => `for ${causeName(wait)}`),
      ),
    isPassedOn &&
      part(
        'Where such waits began',
        'The delays that reached waits of this kind through other waits, here or elsewhere.' +
          (RUN.is_part ? ' Those outside the selection are missing.' : ''),
        paths('origins', ({rank, thread}) => `on ${locationName(rank, thread)}`),
      ),
  ];
}

/** @param {Row} site */
function waitTime(site) {
  const [wait] = waitList(site, 'longest');
  if (!wait) {
    return false;
  }
  // The timeline's times are as measured.
  const isCorrected = rowsOf('wait_sums')[site.index].is_corrected === 1;
  const clock = isCorrected ? ', in corrected time' : '';
  const click = () =>
    showInTimeline({
      ranks: [wait.rank, wait.cause_rank],
      start: wait.start,
      end: wait.start + wait.seconds,
    });
  return h(
    'div',
    {class: 'when'},
    h('h3', {}, 'When'),
    h(
      'p',
      {class: 'lead'},
      sentence(
        `The longest single wait began ${formatQuantity(wait.start, 's')} into the run${clock}: ` +
          `${locationName(wait.rank, wait.thread)} waited ${formatQuantity(wait.seconds, 's')}` +
          `${wait.cause_rank === NONE ? '' : ` for ${causeName(wait)}`}.`,
      ),
    ),
    !isCorrected &&
      TIMELINE_RANKS.includes(wait.rank) &&
      h('button', {class: 'plain-button', click}, 'Show in the timeline'),
  );
}

/** @param {Row} site */
function waitDetail(site) {
  const {waiters} = rowsOf('wait_sums')[site.index];
  const cause =
    site.cause_rank !== NONE &&
    `; ${formatShare(site.cause_seconds, site.seconds)} of it for ${causeName(site)}` +
      ([NONE, site.region].includes(site.cause_region)
        ? ''
        : `, which was late to ${NAMES[site.cause_region].label}`);
  return [
    panelHeader(
      `${NAMES[site.region].label}: ${site.kind}`,
      site.callers && h('div', {class: 'full-name muted'}, `in ${site.callers}`),
    ),
    h(
      'p',
      {class: 'lead sums'},
      `${formatNoun(waiters, locationNoun())} waited ${formatQuantity(site.seconds, 's')} in all`,
      cause,
      site.guessed ? '. Who took part in this call is guessed.' : '.',
    ),
    h(
      'div',
      {class: 'columns'},
      waitTime(site),
      whoWaited(site),
      whyLate(site),
      h('div', {}, h('h3', {}, 'All calls of'), regionButton(site.region)),
    ),
  ];
}
