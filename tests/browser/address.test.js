// A view lives in the page's address.
import assert from 'node:assert/strict';
import {DEMO, FIXTURES, frame, pageTest} from './support.js';

/** @param {import('./support.js').Page} page */
function readView(page) {
  return page.evaluate(() => ({
    zoom: document.querySelector('.frame.zoomed')?.getAttribute('data-node'),
    fields: [...document.querySelectorAll('input, select')].map(
      (field) => /** @type {HTMLInputElement} */ (field).value,
    ),
    status: document.querySelector('[role=status]')?.textContent,
    panel: document.querySelector('#detail')?.textContent,
  }));
}

pageTest(
  'a reload restores the view, and Back undoes a zoom',
  () => ['report', DEMO],
  async (page) => {
    const first = await readView(page);
    await page.getByLabel('Cluster', {exact: true}).selectOption({index: 2});
    await page.getByLabel('Search the tree').fill('mpi_');
    await frame(page, 'timestep').click();
    const outer = await readView(page);
    await frame(page, 'compute_stencil').click();
    const inner = await readView(page);
    assert.equal(new Set([first.zoom, outer.zoom, inner.zoom]).size, 3);

    await page.locator('nav').getByText('Messages').click();
    await page.reload();
    assert.deepEqual(await readView(page), inner);
    assert.equal(await page.locator(':focus').getAttribute('id'), 'messages');

    await page.evaluate(
      () =>
        new Promise((done) => {
          addEventListener('popstate', () => done(0), {once: true});
          history.go(-2);
        }),
    );
    assert.deepEqual(await readView(page), outer);
  },
);

pageTest(
  'the metric is in the address by its name',
  () => ['report', `${FIXTURES}/profile-multimetric-4r`],
  async (page) => {
    const menu = page.locator('#regions').getByLabel('Metric');
    const [name] = await menu.selectOption({index: 1});
    const hash = await page.evaluate(() => location.hash);
    assert.equal(hash, `#${new URLSearchParams({metric: name})}`);
    await page.reload();
    assert.equal(await menu.inputValue(), name);
  },
);

pageTest(
  'an address with markup or nonsense gives the first view',
  () => ['report', DEMO],
  async (page) => {
    const first = await readView(page);
    const open = async (/** @type {Record<string, string>} */ parts) => {
      await page.evaluate((hash) => (location.hash = hash), String(new URLSearchParams(parts)));
      await page.reload();
    };
    const markup = '"><img src=x onerror=alert(1)>';
    for (const text of [markup, '__proto__', '99999', '-1', '0.99999']) {
      const keys = ['zoom', 'region', 'metric', 'cluster', 'wait', 'section'];
      await open(Object.fromEntries(keys.map((key) => [key, text])));
      assert.deepEqual(await readView(page), first, text);
    }
    await open({search: markup});
    assert.equal(await page.getByLabel('Search the tree').inputValue(), markup);
    assert.equal(await page.locator('img').count(), 0);
  },
);
