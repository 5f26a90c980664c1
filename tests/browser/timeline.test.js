// The timeline by rank: what it draws, and the command that a selection gives.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {SCRATCH, pageTest, rankfold} from './support.js';

/** @typedef {import('./support.js').Page} Page */

/**
 * @param {string} name
 * @param {object[]} traceEvents
 */
function writeTrace(name, traceEvents) {
  fs.writeFileSync(path.join(SCRATCH, name), JSON.stringify({traceEvents}));
  return name;
}

/**
 * @param {number} rank
 * @param {string} name
 * @param {number} start in milliseconds
 * @param {number} end
 */
function slice(rank, name, start, end) {
  return {ph: 'X', pid: rank, tid: 0, name, ts: 1000 * start, dur: 1000 * (end - start)};
}

/** Even ranks change from one region to the next at 200 ms, and odd ones at 800 ms. */
function writeTwoKinds() {
  const events = [0, 1, 2, 3, 4, 5].flatMap((rank) => [
    slice(rank, 'early', 0, rank % 2 ? 800 : 200),
    slice(rank, 'late', rank % 2 ? 800 : 200, 1000),
  ]);
  return writeTrace("it's $(a) run.json", events);
}

/**
 * Moves the mouse to a time of a run of one second, in one of six rows.
 * @param {Page} page
 * @param {number} seconds
 * @param {number} row
 */
async function pointAt(page, seconds, row) {
  await page.locator('.timeline-plot').scrollIntoViewIfNeeded();
  const box = (await page.locator('.timeline-plot').boundingBox()) ?? assert.fail('no timeline');
  await page.mouse.move(box.x + seconds * box.width, box.y + ((row + 0.5) * box.height) / 6);
}

/** @param {Page} page */
function command(page) {
  return page.locator('.timeline-command').innerText();
}

pageTest(
  'a drag gives a command that cuts out that stretch',
  () => ['report', writeTwoKinds()],
  async (page) => {
    await pointAt(page, 0.5, 1);
    assert.match(await page.locator('#tooltip').innerText(), /^early\nrank 1\n/);
    await page.mouse.down();
    await pointAt(page, 0.9, 2);
    await page.mouse.up();
    const shown = await command(page);
    await page.reload();
    assert.equal(await command(page), shown);

    // The shell splits the command into its words, and the program runs them.
    const script = `rankfold() { printf '%s\\n' "$@"; }; ${shown}`;
    const words = execFileSync('sh', ['-c', script], {encoding: 'utf8'}).trimEnd().split('\n');
    rankfold(...words);
    assert.ok(fs.statSync(path.join(SCRATCH, 'stretch.pftrace')).size > 0);
    const swapped = new Map([
      ['perfetto', 'chrome'],
      ['stretch.pftrace', 'stretch.json'],
    ]);
    rankfold(...words.map((word) => swapped.get(word) ?? word));
    /** @type {Record<string, any>[]} */
    const calls = JSON.parse(
      rankfold('show', 'stretch.json', '--view', 'flat', '--format', 'json'),
    );
    const seconds = Object.fromEntries(calls.map((row) => [row.name, row.exclusive]));
    assert.ok(Math.abs(seconds.early - 0.3) < 0.005, JSON.stringify(calls));
    assert.ok(Math.abs(seconds.late - 0.5) < 0.01);
  },
);

pageTest(
  'the keyboard selects ranks in the order of their clusters',
  () => ['report', writeTwoKinds(), '--clusters', '2'],
  async (page) => {
    await page.getByLabel('Order').selectOption('by cluster');
    await page.locator('.timeline-plot').focus();
    for (const key of ['Home', 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+End']) {
      await page.keyboard.press(key);
    }
    assert.match(await command(page), /--ranks (0,2,4|1,3,5) --time 0s:1(\.00\d*)?s /);
    await page.keyboard.press('Escape');
    assert.equal(await page.locator('.timeline-command').count(), 0);
  },
);

pageTest(
  'a trace of 100,000 ranks makes a small page, which says what it leaves out',
  () => {
    const events = Array.from({length: 100000}, (_, rank) =>
      slice(rank, `kernel_${rank % 5000}`, 0, 500 + (rank % 500)),
    );
    return ['report', writeTrace('huge.json', events)];
  },
  async (page, file) => {
    console.log(`${(fs.statSync(file).size / 1e6).toFixed(1)} MB`);
    assert.ok(fs.statSync(file).size < 10e6);
    assert.match(await page.locator('#timeline .lead').innerText(), /512 of the 100,000 ranks/);
    assert.ok((await page.locator('#timeline *').count()) < 500);
  },
);
