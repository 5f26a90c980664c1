// Each number and list on the page says what it covers.
import assert from 'node:assert/strict';
import {
  DEMO,
  FIXTURES,
  assertShows,
  frame,
  pageTest,
  readTable,
  show,
  writeProfile,
} from './support.js';

/** @param {Record<string, any>[]} nodes */
function inclusiveOf(nodes) {
  return nodes.reduce((total, node) => total + node.inclusive, 0);
}

pageTest(
  'the panel and the search follow the cluster and the zoom',
  () => ['report', DEMO],
  async (page) => {
    const {ranks} = show(DEMO, '--view', 'clusters')[0];
    const calls = show(DEMO, '--view', 'tree', '--ranks', ranks).filter(
      ({name}) => name === 'MPI_Send()',
    );
    const inZoom = calls.filter(({path}) => path.includes('timestep'));
    assert.ok(inZoom.length > 0 && inZoom.length < calls.length);

    await page.getByLabel('Cluster', {exact: true}).selectOption({index: 1});
    await frame(page, 'timestep').click();
    await page.getByLabel('Search the tree').fill('MPI_Send');
    const [zoomed, whole, part] = (await page.getByRole('status').innerText()).split(' · ');
    assertShows(zoomed.split('in this zoom:')[1], inclusiveOf(inZoom));
    assertShows(whole.split('in the whole tree:')[1], inclusiveOf(calls));
    assert.match(part, /^Cluster 0 /);

    await page.locator('#regions .more').click();
    await page.locator('#regions').getByText('MPI_Send()').click();
    const headings = await page.locator('#detail h3').allTextContents();
    assert.deepEqual(headings.slice(0, 3), [
      `In the tree: ${part}, zoomed to timestep`,
      'On all ranks and call paths',
      'Distribution of exclusive time over 8 ranks',
    ]);
    const inclusive = async (/** @type {string} */ line) =>
      (await page.locator(`#detail .${line}`).innerText()).split(' · ')[1];
    const flat = show(DEMO, '--view', 'flat').find(({name}) => name === 'MPI_Send()');
    assertShows(await inclusive('in-scope'), inclusiveOf(inZoom));
    assertShows(await inclusive('sums'), flat?.inclusive);
  },
);

const PART = [DEMO, '--ranks', '0-3', '--exclude', 'smooth,/home/someone/*/x.c'];

pageTest(
  'a part of a run says so, without the directories of its patterns',
  () => ['report', ...PART],
  async (page) => {
    assert.match(await page.locator('.caveat').innerText(), /--ranks 0-3.* part of the run/);
    assert.ok(!(await page.content()).includes('someone'));
    assertShows(
      (await readTable(page, '#regions'))[0].Exclusive,
      show(...PART, '--view', 'flat')[0].exclusive,
    );
  },
);

function alternatingRanks() {
  for (let rank = 0; rank < 40; rank++) {
    writeProfile('alternating', rank, [[rank % 2 ? 'odd' : 'even', 5]]);
  }
  return ['report', 'alternating'];
}

pageTest('a long list of ranks opens', alternatingRanks, async (page) => {
  const card = page.locator('.cluster').first();
  assert.ok(await card.locator('.members').isHidden());
  await card.locator('summary').click();
  assert.equal(
    await card.locator('.members').innerText(),
    show('alternating', '--view', 'clusters')[0].ranks,
  );
  await card.getByText('odd').click();
  await page.getByText('List the ranks').click();
  const listed = await page.locator('.by-rank .bar-list .clip').allTextContents();
  assert.deepEqual([listed.length, listed[0], listed[19]], [40, 'Rank 1', 'Rank 39']);
});

pageTest(
  'the threads of one rank are named on cards and axes',
  () => ['report', `${FIXTURES}/profile-threads-4r`, '--ranks', '1'],
  async (page) => {
    const threads = show(
      `${FIXTURES}/profile-threads-4r`,
      '--view',
      'locations',
      '--ranks',
      '1',
    ).map(({thread}) => String(thread));
    assert.deepEqual((await page.locator('.heat-axis span').allTextContents()).sort(), threads);
    assert.ok((await page.locator('.cluster .lead').allTextContents()).includes('Thread 0'));
    await page.locator('.heat-labels button').first().click();
    const ends = await page.locator('.by-rank .ends span').allTextContents();
    assert.deepEqual([ends[0], ends[2]], ['thread 0', `thread ${threads.at(-1)}`]);
  },
);
