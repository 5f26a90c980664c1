// The keyboard reaches everything, the panel covers nothing, and the search finds what is shown.
import assert from 'node:assert/strict';
import {DEMO, assertShows, frame, pageTest, show, writeProfile} from './support.js';

const demo = () => ['report', DEMO];

pageTest('the focus follows a finding, a zoom and Escape', demo, async (page) => {
  const focused = page.locator(':focus');
  const finding = page.locator('.findings button').first();
  await finding.press('Enter');
  await page.keyboard.press('Tab');
  assert.equal(await focused.textContent(), 'Close');
  await page.keyboard.press('Escape');
  assert.equal(await focused.textContent(), await finding.textContent());

  await frame(page, 'timestep').press('Enter');
  assert.match(await focused.innerText(), /^timestep/);
  await page.keyboard.press('Enter');
  assert.equal(await focused.getAttribute('id'), 'detail');
  await page.keyboard.press('Escape');
  assert.match(await focused.innerText(), /^timestep/);
  await page.getByRole('button', {name: 'Zoom out'}).press('Enter');
  assert.match(await focused.innerText(), /^all/);

  await page.locator('.heat-band .cells').first().press('ArrowDown');
  await page.keyboard.press('End');
  const [region, place, value] = (await page.locator('#tooltip').innerText()).split('\n');
  const {rank} =
    show(DEMO, '--view', 'locations')
      .filter(({cluster}) => cluster === 0)
      .at(-1) ?? {};
  assert.equal(region, await page.locator('.heat-labels button').nth(1).textContent());
  assertShows(place, rank);
  assertShows(
    value,
    show(DEMO, '--view', 'flat', '--ranks', String(rank)).find(({name}) => name === region)
      ?.exclusive,
  );
});

for (const width of [1280, 390]) {
  pageTest(
    `the panel covers no box of a zoom, ${width} pixels wide`,
    demo,
    async (page) => {
      await page.locator('.icicle').evaluate((icicle) => icicle.scrollIntoView(false));
      await frame(page, 'timestep').click();
      const [boxes, panel] = await Promise.all(
        ['.icicle', '#detail'].map((part) => page.locator(part).boundingBox()),
      );
      assert.ok(boxes && panel && boxes.y >= 0);
      assert.ok(boxes.x + boxes.width <= panel.x || boxes.y + boxes.height <= panel.y);
    },
    {width},
  );
}

const hidden = () => [
  'report',
  writeProfile('hidden', 0, [
    ['void heavy(int, double) [{a.c} {1,1}-{9,1}]', 1000],
    ['void heavy(int, double) [{a.c} {20,1}-{29,1}]', 500],
    ['needle', 0.001],
  ]),
];

pageTest(
  'the search finds a label as shown, and a box too narrow to draw',
  hidden,
  async (page) => {
    const search = page.getByLabel('Search the tree');
    const [label] = (await page.locator('.frame').nth(2).innerText()).split(' · ');
    assert.match(label, /\[line 20\]$/);
    await search.fill(label);
    assert.equal(await page.locator('.frame.match').count(), 1);
    await page.getByLabel('Filter the regions').fill(label);
    assert.deepEqual(await page.locator('#regions tbody button').allTextContents(), [label]);

    await search.fill('needle');
    await page.locator('.frame.narrow.holds-match').click();
    assert.match(await page.locator('.frame.match').innerText(), /^needle/);
  },
);

/** More call paths than a page has room for, of which two below `phase_0` are the lightest. */
function crowdedRun() {
  const names = [...Array(230).keys()].map((number) => `kernel_${number}`);
  const phases = names.map((name) => name.replace('kernel', 'phase'));
  /** @type {[string, number, number?][]} */
  const rows = [
    ['needle', 0.25],
    ['phase_0 => needle', 0.25],
    ['pin', 0.25],
    ['phase_0 => pin', 0.25],
  ];
  phases.forEach((phase, at) => {
    rows.push([phase, 1, 231 + (at === 0 ? 0.5 : 0)], [names[at], 230]);
    names.forEach((name) => rows.push([`${phase} => ${name}`, 1]));
  });
  return ['report', writeProfile('crowded', 0, rows)];
}

pageTest('the search tells of a match among folded paths', crowdedRun, async (page) => {
  await page.getByLabel('Search the tree').fill('needle');
  assert.match(await page.getByRole('status').innerText(), /more in folded paths$/);
  assert.equal(await page.locator('.frame.holds-match[data-node]').count(), 2);
});
