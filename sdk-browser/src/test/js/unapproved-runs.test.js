import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseEpoch } from '../../main/js/epoch.js';
import { UnapprovedRuns } from '../../main/js/live/unapproved-runs.js';
import { Client, Policy, VerificationError, Verifier } from '../../main/js/sporf.js';
import { FakeNode } from './support/fake-node.js';
import { Site, exchange } from './support/site.js';

test('once a run is seen to be unapproved, its older epoch gives nothing SIGNED', async (t) => {
  const site = await Site.start(t);
  const policy = site.policy();
  const [witness, other] = [1, 2].map(() => new Verifier({ policy }));
  site.quote();
  const [first, second] = [await exchange(site, witness, '/page'), await exchange(site, witness, '/page')];
  site.web.load('/tmp/rootkit', { approved: false });
  const failure = { cause: 'unapproved software', path: '/tmp/rootkit' };
  await assert.rejects((await witness.verify(...first)).attest(), failure);
  await assert.rejects(witness.verify(...second), failure);
  assert.equal((await other.verify(...second)).verdict.level, 'SIGNED');
});

test('a forged log bars no later quote of the run', async (t) => {
  const site = await Site.start(t);
  const client = new Client({ policy: site.policy() });
  site.intercept = (reply, { url }) =>
    url.includes('/log/') ? { ...reply, body: site.time.log('app', 0) } : undefined;
  await assert.rejects(client.fetch(`${site.origin}/page`), { cause: 'unapproved software' });
  site.intercept = () => undefined;
  site.quote();
  assert.equal((await client.fetch(`${site.origin}/page`)).verdict.level, 'SIGNED');
});

test('a full memory doubts every epoch that could be of a run that it forgot', async () => {
  const epochAt = (time, node = new FakeNode('web')) => parseEpoch(node.epoch(time, [[], [], []]).bytes);
  const runs = new UnapprovedRuns(1);
  const error = new VerificationError('unapproved software', 'found');
  const [old, recent] = [await epochAt(1000), await epochAt(1001)];
  runs.add(await epochAt(0), [], error, 1000);
  assert.equal(runs.mayHaveForgotten(old), false);
  runs.add(await epochAt(0), [], error, 2000);
  runs.check(old, []);
  assert.deepEqual([runs.mayHaveForgotten(old), runs.mayHaveForgotten(recent)], [true, false]);
});

test('a signed response in such doubt counts only once it is attested', async (t) => {
  const site = await Site.start(t);
  t.mock.method(UnapprovedRuns.prototype, 'mayHaveForgotten', () => true);
  assert.equal((await new Client({ policy: site.policy() }).fetch(`${site.origin}/page`)).verdict.level, 'ATTESTED');
});

test("a policy's expiry is judged at the response's arrival", async (t) => {
  const site = await Site.start(t);
  const expires = '2020-01-01T00:00:00Z';
  let now = Date.parse(expires) - 1000;
  site.clock = () => now;
  const policy = Policy.parse(JSON.stringify({ ...site.policyJson(), expires }));
  const verifier = new Verifier({ policy, clock: site.clock });
  const check = await verifier.verify(...(await exchange(site, verifier, '/page')));
  now += 2000;
  assert.equal((await check.attest()).level, 'ATTESTED');
  await assert.rejects(verifier.verify(...(await exchange(site, verifier, '/page'))), { cause: 'bad policy' });
});
