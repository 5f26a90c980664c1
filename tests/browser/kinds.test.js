// Threads, GPU streams and ratios on the page, against the tables that `show` prints.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {
  FIXTURES,
  SCRATCH,
  assertShows,
  frameValue,
  pageTest,
  readTable,
  show,
  writeProfile,
} from './support.js';

const THREADS = path.join(FIXTURES, 'profile-threads-4r');
const LIKWID = path.join(FIXTURES, 'likwid-formatter/marker.csv');

/** Two ranks, each with a thread and with what TAU marks as a GPU stream. */
function writeGpuRun() {
  const device = '<attribute><name>CUDA Device</name><value>0</value></attribute>';
  for (const rank of [0, 1]) {
    const first = path.join(SCRATCH, 'gpu', `profile.${rank}.0.0`);
    writeProfile('gpu', rank, [['kernel', 3 + rank]]);
    fs.writeFileSync(
      first.replace(/0$/, '1'),
      fs.readFileSync(first, 'utf8').replace('Incl', `Incl # <metadata>${device}</metadata>`),
    );
    writeProfile('gpu', rank, [['solve', 1]]);
  }
  return 'gpu';
}

pageTest(
  'the ranks of a run with threads have the numbers of show',
  () => ['report', THREADS],
  async (page) => {
    const wanted = show(THREADS, '--view', 'flat');
    const rows = await readTable(page, '#regions');
    assert.ok(rows.length > 10);
    rows.forEach((row, at) => {
      for (const heading of ['Rank mean', 'Rank max', 'Imbalance', 'Thread imbalance']) {
        assertShows(row[heading], wanted[at][heading.toLowerCase().replace(' ', '_')]);
      }
    });
    await page.locator('.heat-band canvas').first().hover();
    const [region, , value] = (await page.locator('#tooltip').innerText()).split('\n');
    const at = rows.findIndex((row) => row.Region === region);
    assertShows(value.split('mean of')[1], wanted[at].rank_mean);
  },
);

pageTest(
  'GPU streams have their own total and their own tree',
  () => ['report', writeGpuRun()],
  async (page) => {
    const totals = await readTable(page, '#regions', 'tfoot');
    assert.deepEqual(
      totals.map((row) => `${row.Device} ${row.Exclusive}`),
      ['CPU 2.00 s', 'GPU 7.00 s'],
    );
    assertShows(await frameValue(page, 'all'), 2);
    await page.getByLabel('Part').selectOption({label: 'All GPU streams'});
    assertShows(await frameValue(page, 'all'), 7);
  },
);

pageTest(
  'a ratio has neither shares, a total nor widths',
  () => ['report', LIKWID, '--metric', 'CPI'],
  async (page) => {
    const rows = await readTable(page, '#regions');
    assertShows(rows[0].Exclusive, show(LIKWID, '--view', 'flat', '--metric', 'CPI')[0].mean);
    assert.equal(rows[0].Share, undefined);
    assert.deepEqual(await readTable(page, '#regions', 'tfoot'), []);
    assert.equal(await page.locator('.frame:visible').count(), 0);
    await page.locator('#tree').getByLabel('Metric').selectOption({label: 'time'});
    assert.ok((await page.locator('.frame:visible').count()) > 0);
  },
);
