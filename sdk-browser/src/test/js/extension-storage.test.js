// What version 1 of the extension stored must open for good.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { importExtension } from './support/extension.js';

const { loadSites } = await importExtension('settings.js');
const { Sites } = await importExtension('background/sites.js');

/** The sample of a signed policy is current on this day. */
const NOW = Date.parse('2027-01-01T00:00:00Z');
const SHOP = 'https://shop.example';
const LOCAL = 'http://localhost:8080';

/** @param {string} name */
const sample = (name) => readFileSync(new URL(`../../../../conformance/v1/${name}`, import.meta.url), 'utf8');

/**
 * @param {import('node:test').TestContext} t
 * @param {string} stored the JSON of all of `storage.local`
 */
async function open(t, stored) {
  const local = { get: async () => JSON.parse(stored), set: async () => undefined };
  Object.assign(globalThis, { browser: { storage: { local } } });
  t.mock.method(Date, 'now', () => NOW);
  t.mock.method(globalThis, 'fetch', async (/** @type {string} */ url) => {
    assert.equal(url, `${SHOP}/.well-known/sporf/policy`);
    return new Response(sample('web/signed-policy.json'));
  });
  const sites = new Sites();
  sites.replace(await loadSites());
  return sites;
}

test('a site with a release key and one with a policy file open, each in its mode', async (t) => {
  const sites = await open(t, sample('extension/storage.json'));
  assert.deepEqual([sites.at(SHOP).blocks, sites.at(LOCAL).blocks], [true, false]);
  assert.equal((await sites.at(SHOP).policy()).serial, 7);
  assert.equal((await sites.at(LOCAL).policy()).webEntries(LOCAL).length, 1);
});

test('the stored serial refuses an older policy', async (t) => {
  const sites = await open(t, sample('extension/storage.json').replace('"7"', '"8"'));
  await assert.rejects(sites.at(SHOP).policy(), /8 has been seen/);
});

test('a site of a later version fails alone', async (t) => {
  const sites = await open(t, sample('extension/storage.json').replace('"version": 1', '"version": 2'));
  await assert.rejects(sites.at(SHOP).policy(), /a newer version/);
  assert.equal((await sites.at(LOCAL).policy()).webEntries(LOCAL).length, 1);
});
