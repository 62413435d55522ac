import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client, Policy, Verifier } from '../../main/js/sporf.js';
import { Site, exchange } from './support/site.js';

const NOW = 1e12;
const HOUR = 3_600_000;

for (const hoursLeft of [24, -24]) {
  test(`a clock that was corrected and is then set right meets a policy with ${hoursLeft} hours left`, async (t) => {
    const site = await Site.start(t);
    site.clock = () => NOW;
    const expires = new Date(NOW + hoursLeft * HOUR).toISOString().replace('.000', '');
    let now = NOW - 1000 * HOUR;
    const policy = Policy.parse(JSON.stringify({ ...site.policyJson(), expires }));
    const client = new Client({ policy, clock: () => now });
    const outcome = () =>
      client.fetch(`${site.origin}/page`).then(
        ({ verdict }) => verdict.level,
        ({ cause }) => cause,
      );
    const expected = hoursLeft > 0 ? 'SIGNED' : 'bad policy';
    assert.equal(await outcome(), expected);
    now = NOW;
    assert.equal(await outcome(), expected);
  });
}

test('a step of the clock during a download does not make an old response fresh', async (t) => {
  const site = await Site.start(t);
  let now = NOW;
  const verifier = new Verifier({ policy: site.policy(), clock: () => now });
  const receive = async (path) => {
    const request = verifier.prepare('GET', site.origin + path);
    const answer = await fetch(request.url, { headers: request.headers });
    const body = new Uint8Array(await answer.arrayBuffer());
    return [request, { status: answer.status, headers: answer.headers, body, receivedAt: now }];
  };
  site.clock = () => NOW - HOUR;
  const old = await receive('/public');

  site.clock = () => NOW;
  site.quote();
  now += HOUR;
  assert.equal((await verifier.verify(...(await receive('/page')))).verdict.level, 'SIGNED');
  await assert.rejects(verifier.verify(...old), { cause: 'stale' });
});

for (const attester of ['tpm', 'software']) {
  test(`a clock that a ${attester} time server corrected shows so in the verdict`, async (t) => {
    const site = await Site.start(t);
    const json = site.policyJson({ ownClock: true });
    json.servers[1].attester = attester;
    let now = NOW;
    site.clock = () => NOW;
    const { time } = site;
    site.time = undefined;
    site.quote();
    site.time = time;
    const verifier = new Verifier({ policy: Policy.parse(JSON.stringify(json)), clock: () => now });
    const verdict = async () => (await verifier.verify(...(await exchange(site, verifier, '/page')))).verdict;
    assert.equal((await verdict()).attester, 'tpm');
    now += HOUR;
    const corrected = await verdict();
    assert.deepEqual([corrected.ownClock, corrected.attester], [true, attester]);
  });
}

for (const attester of ['tpm', 'software']) {
  test(`an attested verdict remembers that a ${attester} time server dated the signed epoch`, async (t) => {
    const site = await Site.start(t);
    const json = site.policyJson({ ownClock: true });
    json.servers[1].attester = attester;
    const verifier = new Verifier({ policy: Policy.parse(JSON.stringify(json)) });
    const { verdict, attest } = await verifier.verify(...(await exchange(site, verifier, '/page')));
    assert.deepEqual([verdict.ownClock, verdict.attester], [false, attester]);
    site.time = undefined;
    const attested = await attest();
    assert.deepEqual([attested.ownClock, attested.attester], [true, attester]);
  });
}

for (const [age, expected] of [
  [0, 'ATTESTED'],
  [HOUR, 'stale'],
]) {
  test(`a response that is ${age} ms old by the clock that its follow-up corrects is ${expected}`, async (t) => {
    const site = await Site.start(t);
    const verifier = new Verifier({ policy: site.policy(), clock: () => NOW - HOUR });
    site.clock = () => NOW - age;
    const check = await verifier.begin(...(await exchange(site, verifier, '/stream')));
    site.clock = () => NOW;
    const { level, cause } = await check.attest().catch((error) => error);
    assert.equal(level ?? cause, expected);
  });
}
