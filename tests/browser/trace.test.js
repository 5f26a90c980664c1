// The sections that only a trace has, against the tables that `show` prints.
import assert from 'node:assert/strict';
import {DEMO, FIXTURES, assertShows, pageTest, readTable, show} from './support.js';

const WAITS = `${FIXTURES}/both-scorep-waits`;

/** @param {string} path */
function lastName(path) {
  return path.split(' => ').at(-1);
}

pageTest(
  'findings and efficiencies lead the page',
  () => ['report', DEMO],
  async (page) => {
    assert.deepEqual(await page.locator('section').evaluateAll((all) => all.map(({id}) => id)), [
      'overview',
      'tree',
      'regions',
      'ranks',
      'activity',
      'timeline',
      'messages',
      'waits',
      'delays',
      'critical',
    ]);
    const findings = show(DEMO, '--view', 'findings');
    assert.deepEqual(
      await page.locator('.findings button').allTextContents(),
      findings.map(({text}) => text),
    );
    assertShows(
      await page
        .locator('.gain')
        .first()
        .textContent()
        .then((text) => text?.replace(/to gain|at most/, '')),
      findings[0].seconds,
    );

    const [efficiency] = show(DEMO, '--view', 'efficiency');
    const gauges = await page.locator('.gauge b').allTextContents();
    ['parallel', 'load_balance', 'communication'].forEach((name, at) =>
      assertShows(gauges[at], 100 * efficiency[name]),
    );

    await page.locator('.findings button').first().click();
    assert.equal(await page.locator('#detail h2').textContent(), 'compute_stencil');
  },
);

pageTest(
  'waits, the critical path and the activity are those of the summary',
  () => ['report', WAITS],
  async (page) => {
    const waits = show(WAITS, '--view', 'waits').filter(
      (row) => row.additive && !row.kind.endsWith('completion'),
    );
    const shownWaits = await readTable(page, '#waits');
    assert.equal(shownWaits.length, waits.length);
    shownWaits.forEach((row, at) => {
      assert.equal(row['Waiting in'], lastName(waits[at].name));
      assertShows(row.Waited, waits[at].seconds);
      assertShows(row['Mostly waiting for'].split(',')[0], waits[at].cause_rank);
    });

    const path = show(WAITS, '--view', 'critical-path');
    const shownPath = await readTable(page, '#critical');
    assert.ok(shownPath.length > 5);
    shownPath.forEach((row, at) => {
      assert.equal(row.Region, lastName(path[at].name));
      assertShows(row['On the path'], path[at].seconds);
      assertShows(row.Imbalance, path[at].imbalance);
    });

    // In the third step of the run, every rank is still starting up.
    await page.locator('#activity .u-over').hover({position: {x: 30, y: 50}});
    assert.match(await page.locator('#tooltip').innerText(), /ms\n100.0% MPI_Init$/);
  },
);

pageTest(
  'the leading root cause is that of the delay costs',
  () => ['report', WAITS],
  async (page) => {
    /** @type {Map<string, number>} */
    const costs = new Map();
    for (const {name, seconds} of show(WAITS, '--view', 'delays')) {
      costs.set(name, (costs.get(name) ?? 0) + seconds);
    }
    const [[path, seconds]] = [...costs].sort((a, b) => b[1] - a[1]);
    const [first] = await readTable(page, '#delays');
    assert.equal(first['Caused by'], lastName(path));
    assertShows(first.Waiting, seconds);
  },
);
