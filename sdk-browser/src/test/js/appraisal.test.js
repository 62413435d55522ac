import assert from 'node:assert/strict';
import nodeCrypto from 'node:crypto';
import { test } from 'node:test';
import { AppraisalSteps } from '../../main/js/check/appraisal-steps.js';
import { Missing } from '../../main/js/check/missing.js';
import { parseEpoch } from '../../main/js/epoch.js';
import { FetchedRecords } from '../../main/js/live/fetched-records.js';
import { NodeCache } from '../../main/js/live/node-cache.js';
import { Client, Policy, Verifier } from '../../main/js/sporf.js';
import { ZEROS, bytes, logEntry, newKey, sha256, signedDocument } from './support/formats.js';
import { FakeNode } from './support/fake-node.js';
import { Site, exchange } from './support/site.js';

/** Gives a function that fetches through one client, with one appraisal for each call. */
function attester(site, webChanges) {
  const client = new Client({ policy: site.policy(webChanges) });
  return async () => (await client.fetch(`${site.origin}/stream`)).verdict;
}

const logRequests = (site) => site.requestsFor(`/log/${site.web.node}`).map(({ url }) => url.split('/').at(-1));

test('later checks fetch and replay only new entries', async (t) => {
  const site = await Site.start(t);
  for (let i = 1; i < 2000; i++) site.web.load(`/opt/lib/${i}.jar`);
  const attest = attester(site);
  const hashers = [t.mock.method(nodeCrypto, 'hash').mock, t.mock.method(crypto.subtle, 'digest').mock];
  const hashesFor = async (filesMeasured) => {
    hashers.forEach((hasher) => hasher.resetCalls());
    assert.equal((await attest()).filesMeasured, filesMeasured);
    return hashers[0].callCount() + hashers[1].callCount();
  };
  assert.ok((await hashesFor(2000)) >= 2 * 2000);
  const unchanged = await hashesFor(2000);
  assert.ok(unchanged < 20);
  for (let i = 1; i <= 10; i++) site.web.load(`/opt/lib/${i}.jar`);
  assert.equal(await hashesFor(2010), unchanged + 2 * 10);
  assert.deepEqual(logRequests(site), ['app?from=0', 'app?from=2000']);
});

test('checks that come together share one fetch of the log', async (t) => {
  const site = await Site.start(t);
  await Promise.all(Array.from({ length: 5 }, attester(site)));
  assert.deepEqual(logRequests(site), ['app?from=0']);
});

for (const hintError of [
  { ima: 3, app: -2 },
  { ima: -4, app: 1000 },
]) {
  test(`hints that are off by ${JSON.stringify(hintError)} are only hints`, async (t) => {
    const site = await Site.start(t);
    for (const path of ['boot_aggregate', '/bin/a', '/bin/b', '/bin/c']) site.web.load(path, { log: 'ima' });
    site.web.load('/opt/extra.jar');
    site.web.hintError = hintError;
    site.web.logs.ima.push(logEntry(10, '/after/the/quote', ZEROS).encoded);
    assert.equal((await attester(site)()).filesMeasured, 6);
  });
}

test('a wrong cached log is fetched afresh, and a log that hides a file is refused', async (t) => {
  const site = await Site.start(t);
  const attest = attester(site);
  const honest = site.web.logs.app;
  site.web.logs.app = [logEntry(13, '/opt/other.jar', ZEROS).encoded];
  await assert.rejects(attest(), { cause: 'unapproved software', path: undefined });
  site.web.logs.app = honest;
  assert.equal((await attest()).level, 'ATTESTED');
  site.web.load('/tmp/rootkit', { approved: false });
  site.web.logs.app.pop();
  await assert.rejects(attest(), { cause: 'unapproved software' });
});

test('a log that is missing or damaged is named as such, and not kept', async (t) => {
  const site = await Site.start(t);
  const attest = attester(site);
  const withLog = (change) => {
    site.intercept = (reply, { url }) => (url.includes('/log/') ? { ...reply, ...change(reply.body) } : undefined);
    return attest();
  };
  await assert.rejects(
    withLog(() => ({ status: 404 })),
    { cause: 'proof unavailable' },
  );
  await assert.rejects(
    withLog((log) => ({ body: log.subarray(0, -1) })),
    { cause: 'malformed' },
  );
  await assert.rejects(
    withLog((log) => ({ body: bytes(log.subarray(0, 24), [255, 255, 255, 255]) })),
    { cause: 'malformed' },
  );
  assert.equal((await withLog(() => ({}))).level, 'ATTESTED');
});

test('entries for another PCR neither count nor fill an empty log', async (t) => {
  const site = await Site.start(t);
  site.web.logs.app.unshift(logEntry(11, '/elsewhere', ZEROS).encoded);
  assert.equal((await attester(site)()).filesMeasured, 1);
  site.web.logs.app.pop();
  site.web.pcrs[13] = ZEROS;
  await assert.rejects(attester(site)(), { cause: 'unapproved software', message: /empty/ });
});

test('a violation needs allowViolations, whatever digest it shows', async (t) => {
  const site = await Site.start(t);
  site.web.load('boot_aggregate', { log: 'ima' });
  site.web.load('/var/log/open', { log: 'ima', violation: true });
  await assert.rejects(attester(site)(), { cause: 'unapproved software', path: '/var/log/open' });
  assert.equal((await attester(site, { logs: { ima: { allowViolations: true }, app: {} } })()).filesMeasured, 3);
});

test('boot_aggregate must be that of the pinned PCRs, or listed', async (t) => {
  const values = Array.from({ length: 10 }, (_, pcr) => sha256([pcr]));
  const bootStates = [values.map(() => ZEROS), values].map((state) => ({
    ...state.map((value) => value.toString('hex')),
  }));
  const boot = async (path, digest, files) => {
    const site = await Site.start(t);
    Object.assign(site.web.pcrs, values);
    site.web.load(path, { log: 'ima', digest });
    return attester(site, { bootStates, ...(files && { files }) })();
  };
  assert.equal((await boot('boot_aggregate', sha256(...values))).level, 'ATTESTED');
  assert.equal((await boot('boot_aggregate', sha256(...values.slice(0, 8)))).level, 'ATTESTED');
  assert.equal((await boot('boot_aggregate', sha256('listed'))).level, 'ATTESTED');
  await assert.rejects(boot('boot_aggregate', sha256('unlisted'), {}), { path: 'boot_aggregate' });
  await assert.rejects(boot('/bin/sh', sha256(...values)), { path: '/bin/sh' });
});

test('an RSA key, an own clock and a software attester show in the verdict', async (t) => {
  const site = await Site.start(t);
  site.web = new FakeNode('web', 'rsa');
  site.time = undefined;
  const verdict = await attester(site, { attester: 'software' })();
  assert.deepEqual([verdict.ownClock, verdict.attester], [true, 'software']);
  await assert.rejects(attester(site, { ownClock: false })(), { cause: 'unknown server' });
});

test('a node certificate stands in for a listed key only if it is valid', async (t) => {
  const site = await Site.start(t);
  const enrolment = newKey();
  const enrolled = () => attester(site, { keys: [], enrolmentKeys: [enrolment.base64] })();
  const certify = (signer, changes) => {
    const content = { role: 'web', key: site.web.key.base64, expires: '2999-01-01T00:00:00Z', ...changes };
    site.documents[`certificate/${site.web.node}`] = signedDocument('node-certificate', signer, content);
    return enrolled();
  };
  const unknown = { cause: 'unknown server' };
  await assert.rejects(enrolled(), unknown);
  await assert.rejects(certify(newKey()), unknown);
  await assert.rejects(certify(enrolment, { role: 'time' }), unknown);
  await assert.rejects(certify(enrolment, { key: site.time.key.base64 }), unknown);
  await assert.rejects(certify(enrolment, { expires: '2001-01-01T00:00:00Z' }), unknown);
  assert.equal((await certify(enrolment)).level, 'ATTESTED');
});

for (const hintError of [0, -1]) {
  test(`an entry for another boot state costs no refetch, with hints off by ${hintError}`, async (t) => {
    const site = await Site.start(t);
    site.web.pcrs[7] = sha256('new firmware');
    site.web.hintError = { ima: 0, app: hintError };
    const json = site.policyJson({ bootStates: [{ 7: site.web.pcrs[7].toString('hex') }] });
    json.servers.unshift({ ...json.servers[0], bootStates: [{ 7: sha256('old firmware').toString('hex') }] });
    const client = new Client({ policy: Policy.parse(JSON.stringify(json)) });
    const attest = () => client.fetch(`${site.origin}/stream`);
    await attest();
    site.requests.length = 0;
    assert.equal((await attest()).verdict.level, 'ATTESTED');
    assert.deepEqual(logRequests(site), []);

    site.web.load('/tmp/rootkit', { approved: false });
    await assert.rejects(attest(), { cause: 'unapproved software', path: '/tmp/rootkit' });
    assert.ok(!logRequests(site).includes('app?from=0'));
    site.web.pcrs[7] = sha256('other firmware');
    await assert.rejects(attest(), { cause: 'unapproved software', path: undefined });
  });
}

test('a cached log that the server refuses to continue is fetched afresh', async (t) => {
  const site = await Site.start(t);
  const attest = attester(site);
  await attest();
  site.web.load('/opt/lib/1.jar');
  site.intercept = (_, { url }) => (url.endsWith('from=1') ? { status: 400, headers: {} } : undefined);
  await assert.rejects(attest(), { cause: 'unapproved software', path: '/opt/lib/1.jar' });
});

test('an appraisal says what it lacks, but only for a quote with a good signature', async (t) => {
  const site = await Site.start(t);
  const cache = new NodeCache();
  const epoch = await parseEpoch(site.quote().bytes);
  const boot = `${epoch.node}/${epoch.boot}`;
  const records = new FetchedRecords(boot, cache, { log: async (_, from) => site.web.log('app', from) });
  const appraise = (copy) => AppraisalSteps.appraise(copy, site.policy().webEntries(site.origin), records, epoch.time);

  const signature = epoch.signature.map((byte, i, all) => (i === all.length - 1 ? byte ^ 1 : byte));
  await assert.rejects(appraise({ ...epoch, signature }), { cause: 'bad signature' });
  assert.deepEqual(cache.boots.values(), []);

  const missing = await appraise(epoch).catch((error) => error);
  assert.ok(missing instanceof Missing);
  assert.deepEqual(missing.need, { what: 'logs', boot, extent: 'hinted', hints: { app: 1 } });
  await records.fetch(missing.need);
  assert.equal((await appraise(epoch)).filesMeasured, 1);
});

test('a good epoch does not pass for a copy with another signature', async (t) => {
  const site = await Site.start(t);
  const verifier = new Verifier({ policy: site.policy() });
  const [request, response] = await exchange(site, verifier, '/page');
  assert.equal((await verifier.verify(request, response)).verdict.level, 'SIGNED');

  const [, text] = /epoch=:(.*?):/.exec(response.headers['sporf-proof']);
  const copy = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const { signature } = await parseEpoch(copy);
  signature[signature.length - 1] ^= 1; // It is a view of the copy.
  const changed = response.headers['sporf-proof'].replace(text, bytes(copy).toString('base64'));
  const headers = { ...response.headers, 'sporf-proof': changed };
  await assert.rejects(verifier.verify(request, { ...response, headers }), { cause: 'bad signature' });
});

test('a good epoch lasts no longer than its certificate, which is fetched again only then', async (t) => {
  const site = await Site.start(t);
  const enrolment = newKey();
  const certifyUntil = (expires) => {
    const content = { role: 'web', key: site.web.key.base64, expires };
    site.documents[`certificate/${site.web.node}`] = signedDocument('node-certificate', enrolment, content);
  };
  let now = Date.parse('2020-01-01T00:00:00Z');
  site.clock = () => now;
  const policy = site.policy({ keys: [], enrolmentKeys: [enrolment.base64] });
  const verifier = new Verifier({ policy, clock: site.clock });
  const level = async () => (await verifier.verify(...(await exchange(site, verifier, '/page')))).verdict.level;

  certifyUntil('2020-01-01T00:00:10Z');
  assert.equal(await level(), 'SIGNED');
  site.quote();
  assert.equal(await level(), 'SIGNED');
  assert.equal(site.requestsFor('/certificate/').length, 1);
  now += 11_000;
  await assert.rejects(level(), { cause: 'unknown server', message: /expired/ });
  certifyUntil('2020-01-02T00:00:00Z');
  assert.equal(await level(), 'SIGNED');
});
