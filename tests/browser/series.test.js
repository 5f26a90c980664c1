// The pages of `diff` and `scaling`.
import assert from 'node:assert/strict';
import {assertShows, frame, frameValue, pageTest, readTable, writeProfile} from './support.js';

/**
 * @param {string} folder
 * @param {Record<string, number>} seconds of each region that main calls
 */
function writeRun(folder, seconds) {
  const entries = Object.entries(seconds);
  const total = entries.reduce((sum, [, value]) => sum + value, 1);
  /** @type {[string, number][]} */
  const paths = entries.map(([name, value]) => [`main => ${name}`, value]);
  return writeProfile(folder, 0, [['main', 1, total], ...entries, ...paths]);
}

pageTest(
  'a comparison shows what changed, on either side',
  () => [
    'diff',
    writeRun('before', {same: 4, slow: 2, gone: 3}),
    writeRun('after', {same: 4, slow: 6, born: 2}),
  ],
  async (page) => {
    assert.match(await page.locator('.caveat').innerText(), /^Regression past 10%: slow/);
    const values = ['main', 'slow', 'gone', 'born'].map((label) => frameValue(page, label));
    assert.deepEqual(await Promise.all(values), ['+30.0%', '+200.0%', 'vanished', 'new']);
    await page.getByLabel('Width').selectOption('after');
    assert.equal(await frame(page, 'gone').count(), 0);

    await page.getByRole('button', {name: /^Difference/}).click();
    const rows = await readTable(page, '#panel-0');
    assert.deepEqual([rows[0].Name, rows[0].Difference], ['slow', '+4.00 s']);
    assert.deepEqual([rows[4].Name, rows[4].Difference], ['gone', '-3.00 s']);
  },
);

const SIZES = [1, 2, 4, 8, 16];
const seconds = (/** @type {number} */ size) => ({solve: 64 / size, gather: size / 8});

pageTest(
  'a scaling study has its curves and models',
  () => [
    'scaling',
    ...SIZES.map((size) => {
      for (let rank = 0; rank < size; rank++) {
        writeProfile(`p${size}`, rank, Object.entries(seconds(size)));
      }
      return `p${size}`;
    }),
  ],
  async (page) => {
    const time = (/** @type {number} */ size) => seconds(size).solve + seconds(size).gather;
    const rows = await readTable(page, '#panel-0');
    SIZES.forEach((size, at) => assertShows(rows[at].Speedup, time(1) / time(size)));

    await page.locator('#panel-1 .u-over').hover({position: {x: 2, y: 50}});
    assert.match(await page.locator('#tooltip').innerText(), /^Ranks 1\n[^]*64.0 s: solve/);
    const [first] = await readTable(page, '#panel-2');
    assert.equal(first.Name, 'gather');
    assertShows(first.Predicted, seconds(128).gather);
  },
);
