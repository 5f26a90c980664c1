// Runs rankfold, and opens what it writes in headless Chromium, or in $FIREFOX.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {after, test} from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {chromium, firefox} from 'playwright-core';

/** @typedef {import('playwright-core').Page} Page */

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const RANKFOLD = path.resolve(process.env.RANKFOLD ?? path.join(ROOT, 'build/rankfold'));
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const FIREFOX_SETTINGS = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
};

export const DEMO = path.join(ROOT, 'jobs/demo/trace-8r');
export const FIXTURES = path.join(ROOT, 'tests/fixtures');
export const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'rankfold-browser-'));

function findChromium() {
  const found =
    process.env.CHROMIUM ??
    (process.env.PATH ?? '')
      .split(path.delimiter)
      .flatMap((folder) =>
        ['chromium', 'chromium-browser', 'google-chrome'].map((name) => path.join(folder, name)),
      )
      .find((candidate) => fs.existsSync(candidate));
  assert.ok(found, 'no Chromium on PATH; install it, or name it in CHROMIUM');
  return found;
}

const browser = await (process.env.FIREFOX
  ? firefox.launch({
      channel: 'moz-firefox',
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs: FIREFOX_SETTINGS,
    })
  : chromium.launch({executablePath: findChromium(), args: FLAGS}));

after(async () => {
  await browser.close();
  fs.rmSync(SCRATCH, {recursive: true});
});

/** @param {string[]} words */
export function rankfold(...words) {
  return execFileSync(RANKFOLD, [...words, '--quiet'], {
    cwd: SCRATCH,
    stdio: 'pipe',
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
}

/**
 * @param {string[]} words
 * @returns {Record<string, any>[]}
 */
export function show(...words) {
  return JSON.parse(rankfold('show', ...words, '--format', 'json'));
}

/**
 * A test of the file that a command writes. It fails on any console message, dialog or request.
 * @param {string} name
 * @param {() => string[]} command without -o
 * @param {(page: Page, file: string) => Promise<void>} check
 * @param {{ending?: string, width?: number, colorScheme?: 'light' | 'dark'}} [options]
 */
export function pageTest(name, command, check, {ending = 'html', width = 1280, colorScheme} = {}) {
  test(name, async () => {
    const file = path.join(SCRATCH, `output.${ending}`);
    const address = pathToFileURL(file).href;
    rankfold(...command(), '-o', file, '--force');
    const page = await browser.newPage({viewport: {width, height: 900}, colorScheme});
    /** @type {string[]} */
    const events = [];
    page.on('console', (message) => events.push(message.text()));
    page.on('pageerror', (error) => events.push(String(error.stack)));
    page.on('dialog', (dialog) => events.push(dialog.message()) && dialog.dismiss());
    page.on(
      'request',
      (request) => request.url().split('#')[0] === address || events.push(request.url()),
    );
    try {
      await page.goto(address);
      assert.deepEqual(events, []);
      await check(page, file);
      assert.deepEqual(events, []);
    } finally {
      await page.close();
    }
  });
}

/** @type {Record<string, number>} */
const FACTORS = {ms: 1e-3, µs: 1e-6, ns: 1e-9, kB: 1e3, MB: 1e6, GB: 1e9, M: 1e6, G: 1e9};

/**
 * The first quantity in a text is `wanted`, to the digits that are shown.
 * @param {string | null | undefined} text
 * @param {number} wanted
 */
export function assertShows(text, wanted) {
  const match = /(-?\d[\d,]*(?:\.(\d+))?) ?([a-zA-Zµ]*)/.exec(text ?? '');
  assert.ok(match, `no quantity in "${text}"`);
  const factor = FACTORS[match[3]] ?? 1;
  const error = Math.abs(Number(match[1].replaceAll(',', '')) - wanted / factor);
  assert.ok(error <= 0.51 * 10 ** -(match[2]?.length ?? 0), `"${text}" is not ${wanted}`);
}

/**
 * @param {Page} page
 * @param {string} section
 * @param {string} [part]
 * @returns {Promise<Record<string, string>[]>} each row's texts by heading
 */
export function readTable(page, section, part = 'tbody') {
  return page.locator(`${section} table`).evaluate((table, rows) => {
    const headings = [...table.querySelectorAll('th')].map((cell) => cell.textContent);
    return [...table.querySelectorAll(`${rows} tr`)].map((row) =>
      Object.fromEntries([...row.children].map((cell, at) => [headings[at], cell.textContent])),
    );
  }, part);
}

/**
 * The widest box of the icicle with that label.
 * @param {Page} page
 * @param {string} label
 */
export function frame(page, label) {
  const start = label.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return page.locator('.frame', {hasText: new RegExp(`^${start}( · |$)`)}).first();
}

/**
 * @param {Page} page
 * @param {string} label
 */
export async function frameValue(page, label) {
  return (await frame(page, label).textContent())?.split(' · ').pop();
}

/**
 * Writes one rank of a TAU profile.
 * @param {string} folder in the scratch directory
 * @param {number} rank
 * @param {[string, number, number?][]} rows a name or path, its exclusive and inclusive seconds
 */
export function writeProfile(folder, rank, rows) {
  const lines = rows.map(([name, exclusive, inclusive = exclusive]) => {
    const group = name.includes(' => ') ? 'TAU_CALLPATH' : 'TAU_USER';
    return `"${name}" 1 0 ${1e6 * exclusive} ${1e6 * inclusive} 0 GROUP="${group}"`;
  });
  const head = [`${rows.length} templated_functions_MULTI_TIME`, '# Name Calls Subrs Excl Incl'];
  fs.mkdirSync(path.join(SCRATCH, folder), {recursive: true});
  fs.writeFileSync(
    path.join(SCRATCH, folder, `profile.${rank}.0.0`),
    [...head, ...lines, '0 aggregates\n'].join('\n'),
  );
  return folder;
}
