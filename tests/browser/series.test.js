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
    const [regression, unmatched] = await page.locator('.caveat').allInnerTexts();
    assert.match(regression, /^Regression past 10%: slow/);
    assert.match(unmatched, /^Unmatched: 30% of the total before and 15% after/);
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

pageTest(
  'a comparison counts, colours, filters and explains its verdicts',
  () => [
    'diff',
    writeRun('old', {same: 40, slow: 2, worse: 1, quick: 5, gone: 3, tiny: 0.01}),
    writeRun('new', {same: 40, slow: 6, worse: 2, quick: 1, born: 2, tiny: 0.021}),
  ],
  async (page) => {
    const buttons = page.getByRole('group', {name: 'Verdict'}).getByRole('button');
    const counts = ['8 in all', '2 slower', '1 faster', '1 new', '1 vanished', '3 same'];
    assert.deepEqual(await buttons.allTextContents(), counts);
    const tiny = (await readTable(page, '#panel-0')).find((row) => row.Name === 'tiny');
    assert.deepEqual(
      [tiny?.Change, tiny?.Verdict, tiny?.Reason],
      ['+110.0%', 'same', 'too small a share'],
    );
    const colors = await page
      .locator('td .verdict-mark')
      .evaluateAll((marks) => marks.map((mark) => getComputedStyle(mark).backgroundColor));
    assert.equal(new Set(colors).size, 5);

    const wanted = {'2 slower': 'slow worse', '1 new': 'born', '1 vanished': 'gone'};
    for (const [name, names] of Object.entries(wanted)) {
      await page.getByRole('button', {name}).click();
      await page.reload();
      const rows = await readTable(page, '#panel-0');
      assert.equal(rows.map((row) => row.Name).join(' '), names);
      assert.equal(await page.getByRole('button', {pressed: true}).textContent(), name);
    }
    await buttons.first().click();
    assert.equal((await readTable(page, '#panel-0')).length, 8);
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
