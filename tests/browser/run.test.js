// The report of one run, used as a reader would, against the tables that `show` prints.
import assert from 'node:assert/strict';
import {
  DEMO,
  FIXTURES,
  assertShows,
  frame,
  frameValue,
  pageTest,
  readTable,
  show,
  writeProfile,
} from './support.js';

const MARKUP = '</script><img src=x onerror=alert(1)>';
const demo = () => ['report', DEMO];

/** @param {import('playwright-core').Locator} locator */
async function widthOf(locator) {
  return (await locator.boundingBox())?.width ?? 0;
}

/**
 * @param {Record<string, any>[]} rows
 * @param {string} name
 */
function named(rows, name) {
  return rows.find((row) => row.name === name) ?? assert.fail(`no row ${name}`);
}

pageTest('the table of regions has the values of the summary, and sorts', demo, async (page) => {
  const wanted = show(DEMO, '--view', 'flat');
  await page.locator('#regions .more').click();
  const rows = await readTable(page, '#regions');
  assert.deepEqual(rows.map((row) => row.Region).sort(), wanted.map((row) => row.name).sort());
  assert.equal(rows[0].Region, wanted[0].name);
  for (const row of rows) {
    const values = named(wanted, row.Region);
    for (const heading of ['Exclusive', 'Inclusive', 'Calls', 'Rank max', 'Imbalance']) {
      assertShows(row[heading], values[heading.toLowerCase().replace(' ', '_')]);
    }
    assertShows(row.Share, values.percent);
    assertShows(row['On rank'], values.top_rank);
  }
  const calls = wanted.map((row) => row.calls).sort((a, b) => b - a);
  for (const order of [calls, [...calls].reverse()]) {
    await page.getByRole('button', {name: /^Calls/}).click();
    (await readTable(page, '#regions')).forEach((row, at) => assertShows(row.Calls, order[at]));
  }
  await page.getByLabel('Filter the regions').fill('STENCIL');
  assert.deepEqual(
    (await readTable(page, '#regions')).map((row) => row.Region),
    ['compute_stencil'],
  );
});

pageTest('the icicle zooms, searches and shows a cluster', demo, async (page) => {
  const tree = show(DEMO, '--view', 'tree');
  const stencil = named(tree, 'compute_stencil');
  const share = async () =>
    (100 * (await widthOf(frame(page, 'compute_stencil')))) / (await widthOf(frame(page, 'all')));
  assertShows(await frameValue(page, 'compute_stencil'), stencil.inclusive);
  assert.ok(Math.abs((await share()) - stencil.percent) < 0.1);

  await frame(page, 'compute_stencil').click();
  assert.equal(await share(), 100);
  assert.equal(await frame(page, 'MPI_Init()').count(), 0);
  await page.getByRole('button', {name: 'Zoom out'}).click();
  assert.equal(await frame(page, 'MPI_Init()').count(), 1);

  await page.getByLabel('Search the tree').fill('stencil');
  assert.deepEqual(await page.locator('.frame.match').allTextContents(), [
    await frame(page, 'compute_stencil').textContent(),
  ]);
  assertShows((await page.getByRole('status').textContent())?.split(':')[1], stencil.inclusive);

  const cluster = show(DEMO, '--view', 'clusters')[1];
  await page.getByLabel('Cluster', {exact: true}).selectOption({index: 2});
  await frame(page, 'compute_stencil').click();
  assertShows(
    await frameValue(page, 'compute_stencil'),
    named(show(DEMO, '--view', 'tree', '--ranks', cluster.ranks), 'compute_stencil').inclusive,
  );
});

pageTest('a chosen region shows its distribution, callers and callees', demo, async (page) => {
  const tree = show(DEMO, '--view', 'tree');
  const detail = page.locator('#detail');
  await page.locator('.heat-labels').getByText('compute_stencil').click();
  assert.equal(await detail.locator('h2').textContent(), 'compute_stencil');
  await detail.locator('.histogram .bars > div').last().hover();
  assert.match(await page.locator('#tooltip').innerText(), /^1 rank\n/);
  await detail.locator('.by-rank .bars > div').nth(3).hover();
  const [rank, value] = (await page.locator('#tooltip').innerText()).split('\n');
  assert.match(rank, /^Rank 3/);
  assertShows(value, named(show(DEMO, '--view', 'flat'), 'compute_stencil').max);

  const caller = named(tree, 'compute_stencil').path.split(' => ').at(-2);
  await detail.locator('.callers').getByText(caller).click();
  const callees = tree.filter((node) => node.path.split(' => ').at(-2) === caller);
  const rows = await detail.locator('.callees .bar-list > div').allInnerTexts();
  assert.equal(rows.length, callees.length);
  for (const [name, seconds] of rows.map((row) => row.split(/\n+/))) {
    assertShows(seconds, named(callees, name).inclusive);
  }
  await page.keyboard.press('Escape');
  assert.ok(await detail.isHidden());
});

pageTest('the heat map and the matrix tell the value under the pointer', demo, async (page) => {
  const locations = show(DEMO, '--view', 'locations');
  const tooltip = async () => (await page.locator('#tooltip').innerText()).split('\n');
  assert.equal(await page.locator('.heat-band').count(), show(DEMO, '--view', 'clusters').length);
  await page
    .locator('.heat-band canvas')
    .nth(1)
    .hover({position: {x: 3, y: 25}});
  const [region, place, value] = await tooltip();
  const {rank} = locations.filter((location) => location.cluster === 1)[0];
  assertShows(place, rank);
  assertShows(
    value,
    named(show(DEMO, '--view', 'flat', '--ranks', String(rank)), region).exclusive,
  );

  const matrix = page.locator('#messages canvas');
  const cell = (await widthOf(matrix)) / locations.length;
  for (const {sender, receiver, count, bytes} of show(DEMO, '--view', 'messages').slice(0, 4)) {
    await matrix.hover({position: {x: (receiver + 0.5) * cell, y: (sender + 0.5) * cell}});
    const [pair, traffic] = await tooltip();
    assert.equal(pair, `From rank ${sender} to rank ${receiver}`);
    assertShows(traffic, count);
    assertShows(traffic.split(', ')[1], bytes);
  }
});

const corrected = [`${FIXTURES}/overhead-callpath`, '--overhead', '2us,1us'];

pageTest(
  'a correction is stated, and can be undone',
  () => ['report', ...corrected],
  async (page) => {
    const root = (/** @type {string[]} */ ...words) => show(...words, '--view', 'tree')[0];
    assert.match(await page.locator('.caveat').innerText(), /Overhead \(given.*removed/);
    assertShows(await frameValue(page, root(...corrected).name), root(...corrected).inclusive);
    await page.getByLabel('Time', {exact: true}).selectOption('as measured');
    assertShows(await frameValue(page, root(...corrected).name), root(corrected[0]).inclusive);
  },
);

const metrics = `${FIXTURES}/profile-multimetric-4r`;

pageTest(
  'a metric applies to all sections; those without data are absent',
  () => ['report', metrics],
  async (page) => {
    await page.locator('#tree').getByLabel('Metric').selectOption({index: 1});
    const metric = await page.locator('#regions').getByLabel('Metric').inputValue();
    assert.notEqual(metric, 'time');
    const [root] = show(metrics, '--view', 'tree', '--metric', metric);
    const [heaviest] = show(metrics, '--view', 'flat', '--metric', metric);
    const microsecond = 1e-6;
    assertShows(await frameValue(page, root.name), root.inclusive * microsecond);
    assertShows((await readTable(page, '#regions'))[0].Exclusive, heaviest.exclusive * microsecond);
    assert.deepEqual(await page.locator('section').evaluateAll((all) => all.map(({id}) => id)), [
      'overview',
      'tree',
      'regions',
      'ranks',
    ]);
  },
);

pageTest(
  'salvage is stated',
  () => ['report', `${FIXTURES}/trace-killed-4r`],
  async (page) => {
    assert.match(await page.locator('.caveat').first().innerText(), /^Incomplete/);
    await page.getByText('Damaged files').click();
    assert.match(await page.locator('details[open]').innerText(), /tautrace\.\d\.0\.0\.trc/);
  },
);

pageTest(
  'markup in a name stays text',
  () => {
    writeProfile('odd', 0, [
      [MARKUP, 3],
      ['constructor', 1],
    ]);
    return [
      'report',
      writeProfile('odd', 1, [
        [MARKUP, 9],
        ['__proto__', 1],
      ]),
      '--title',
      MARKUP,
    ];
  },
  async (page) => {
    await page.locator('.frame').nth(1).hover();
    assert.equal(await page.locator('#tooltip > div').first().textContent(), MARKUP);
    await page.locator('.frame').nth(1).click();
    assert.equal(await page.title(), MARKUP);
    assert.ok((await page.locator('#detail header').textContent())?.includes(MARKUP));
    assert.equal(await page.locator('img').count(), 0);
  },
);

pageTest(
  'a narrow dark page does not scroll sideways',
  demo,
  async (page) => {
    await frame(page, 'main').click();
    const overflow = await page
      .locator('html')
      .evaluate((all) => all.scrollWidth - all.clientWidth);
    assert.equal(overflow, 0);
  },
  {width: 390, colorScheme: 'dark'},
);

const samples = ['details.xml', 'libkern.opannotate.txt', 'solver.opannotate.txt'].map(
  (name) => `${FIXTURES}/oprofile-demo/${name}`,
);

pageTest(
  'samples lead from a binary to its instructions',
  () => ['report', ...samples],
  async (page) => {
    const hot = (/** @type {string} */ part) =>
      page.locator(`div.${part} tr[style*="background"]`).allInnerTexts();
    assert.match((await hot('assembly'))[3], /^699\s+56.1%\s+11a2\s+movsd/);
    assert.match((await hot('source'))[0], /^1,247\s+100.0%\s+kern.c:20\s+a\[i\] = /);
    await page.locator('.choice', {hasText: 'solver'}).click();
    assert.match(
      await page.locator('.choice[aria-pressed="true"]').last().innerText(),
      /^Grid<double, 30000>::relax\(\)\s+97.6%\s+983/,
    );
    assert.equal(
      (await hot('assembly')).reduce((total, row) => total + parseInt(row), 0),
      983,
    );
  },
);

pageTest(
  'a flame graph zooms',
  demo,
  async (page) => {
    const box = page.locator('g[data-label="compute_stencil"] rect');
    const whole = page.locator('g[data-label="all"] rect');
    assert.ok((await widthOf(box)) < (await widthOf(whole)) / 2);
    await page.locator('g[data-label="compute_stencil"]').click();
    assert.equal(Math.round(await widthOf(box)), Math.round(await widthOf(whole)));
    assert.ok(await page.locator('g[data-label="MPI_Init()"]').isHidden());
  },
  {ending: 'svg'},
);
