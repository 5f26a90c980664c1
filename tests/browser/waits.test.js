// A wait leads to who waited for whom, to what the late rank did, and to a time.
import assert from 'node:assert/strict';
import {FIXTURES, assertShows, pageTest, rankfold, show} from './support.js';

const WAITS = `${FIXTURES}/both-scorep-waits`;

/**
 * @param {import('./support.js').Page} page
 * @param {string} list
 * @returns {Promise<string[][]>} the lines of each item
 */
async function readList(page, list) {
  const items = await page.locator(`#detail .${list} .bar-list > div`).allInnerTexts();
  return items.map((item) => item.split(/\n+/));
}

function storedReport() {
  rankfold('summarize', WAITS, '-o', 'waits.h5', '--force');
  return ['report', 'waits.h5'];
}

pageTest(
  'a rank that was kept waiting itself leads on to the cause',
  storedReport,
  async (page) => {
    const [site] = show(WAITS, '--view', 'waits');
    const wanted = show(WAITS, '--view', 'causes').filter(({name}) => name === site.name);
    await page.locator('#waits tbody td').nth(2).click();
    const sums = await page.locator('#detail .sums').innerText();
    assertShows(sums, new Set(wanted.map(({rank}) => rank)).size);
    assertShows(sums.split('waited')[1], site.seconds);
    assertShows(sums.split('for rank')[1], site.cause_rank);

    const pairs = await readList(page, 'pairs');
    assert.equal(pairs.length, 8);
    pairs.forEach(([pair, seconds], at) => {
      assert.equal(pair, `rank ${wanted[at].rank} for rank ${wanted[at].cause_rank}`);
      assertShows(seconds, wanted[at].seconds);
    });

    // The program lets rank 0 send late, so rank 1 comes late to the next barrier.
    assert.deepEqual(await readList(page, 'late_work'), []);
    assert.deepEqual((await readList(page, 'origins'))[0].slice(0, 2), [
      'work',
      'on rank 0, in late_sender ← main',
    ]);
    await page.locator('#detail .late_waits button').first().click();
    await page.reload();
    assert.equal(await page.locator('#detail h2').textContent(), 'MPI_Recv: late sender');
  },
);

pageTest(
  'a wait names the work of the late rank, and when it was longest',
  () => ['report', WAITS],
  async (page) => {
    const [delay] = show(WAITS, '--view', 'delays');
    await page.locator('#waits tbody tr', {hasText: 'imbalance'}).getByRole('button').click();
    const [[region, callers, seconds]] = await readList(page, 'late_work');
    assert.equal(await page.getByText(`What rank ${delay.rank} was doing`).count(), 1);
    assert.equal(`${region} ${callers}`, 'work in imbalance ← main');
    assertShows(seconds, delay.seconds);
    assert.deepEqual(await readList(page, 'origins'), []);

    // A stretch of the trace that starts at the time named holds that wait.
    const when = await page.locator('#detail .when p').innerText();
    const [, start, waiter, length] = (
      /began (\S+) ms .*rank (\d) waited (\S+) ms/.exec(when) ?? []
    ).map(Number);
    const stretch = `${start}ms:${start + length}ms`;
    const inStretch = show(WAITS, '--view', 'tree', '--time', stretch, '--ranks', String(waiter));
    const barrier = inStretch.find(({path}) => path === 'main => imbalance => MPI_Barrier');
    assert.ok(Math.abs(1e3 * barrier?.exclusive - length) < 2, when);

    await page.getByText('Show in the timeline').click();
    const command = await page.locator('#timeline').innerText();
    const [, from, to] = (/--ranks 0,3 --time (\S+)s:(\S+)s/.exec(command) ?? []).map(Number);
    assert.ok(Math.abs(1e3 * from - start) < 3 && Math.abs(1e3 * to - start - length) < 3, command);
  },
);

pageTest(
  'a late rank that the selection leaves out is not explained by the others',
  () => ['report', WAITS, '--ranks', '2-3'],
  async (page) => {
    await page.locator('#waits tbody td').nth(2).click();
    assert.match(await page.locator('#detail .left-out').innerText(), /leaves out rank 1/);
    assert.deepEqual(await readList(page, 'origins'), []);
    assert.match(await page.locator('#delays').innerText(), /anywhere in the run/);
  },
);
