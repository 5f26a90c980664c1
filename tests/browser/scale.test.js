// A run of 100,000 ranks and 50,000 call paths.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import {assertShows, frame, frameValue, pageTest, readTable, writeProfile} from './support.js';

const RANKS = 100000;
const PHASES = 250;
const KERNELS = 50000;
const SLOW_RANK = 77777;

let total = 0;

/** Every kernel has its own long name. A rank runs one, and is of one of four kinds. */
function writeHugeRun() {
  for (let rank = 0; rank < RANKS; rank++) {
    const id = rank % KERNELS;
    const phase = `phase_${id % PHASES}`;
    const kernel = `void mesh::Kernel<std::vector<double>, ${id}>::apply_${id}(Field<double> &)`;
    const work = 1 + ((id * 7919) % 1000) / 1000;
    const solve = (rank === SLOW_RANK ? 400 : 20) + 15 * (rank % 4);
    total += 1 + solve + work;
    writeProfile('huge', rank, [
      ['main', 1, 1 + solve + work],
      ['solve', solve],
      [phase, 0, work],
      [kernel, work],
      ['main => solve', solve],
      [`main => ${phase}`, 0, work],
      [`main => ${phase} => ${kernel}`, work],
    ]);
  }
  return 'huge';
}

pageTest(
  'a huge run makes a small page with true totals',
  () => ['report', writeHugeRun()],
  async (page, file) => {
    const bytes = fs.statSync(file).size;
    const ready = Number(await page.locator('body').getAttribute('data-ready'));
    // The time is reported and not asserted, as it depends on the machine's load.
    console.log(`${(bytes / 1e6).toFixed(1)} MB, drawn after ${Math.round(ready)} ms`);
    assert.ok(bytes < 10e6);
    assert.ok((await page.locator('*').count()) < 10000);
    assert.match(await page.locator('.facts').innerText(), /100,000 ranks[^]*50,252 call paths/);
    assert.match(await page.locator('#tree').innerText(), /of 50,252 call paths are folded/);
    assertShows(await frameValue(page, 'all'), total);

    const footers = await readTable(page, '#regions', 'tfoot');
    assert.match(footers[0].Region, /folded regions$/);
    assertShows(footers[1].Exclusive, total);
    assertShows((await readTable(page, '#regions'))[0]['On rank'], SLOW_RANK);

    const slowest = page.locator('.heat-band canvas').last();
    const {width} = (await slowest.boundingBox()) ?? assert.fail('no heat map');
    await slowest.hover({position: {x: width - 1, y: 5}});
    assert.match(
      await page.locator('#tooltip').innerText(),
      new RegExp(`Rank ${SLOW_RANK}\\n415 s`),
    );

    await page.locator('.frame.narrow').first().click();
    assert.equal(await frame(page, 'solve').count(), 0);
    assert.ok((await page.locator('.frame').count()) > PHASES / 2);
  },
);
