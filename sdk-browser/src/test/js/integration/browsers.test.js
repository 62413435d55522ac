import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInBrowser } from '../support/browser.js';
import { FakeNode } from '../support/fake-node.js';
import { Site } from '../support/site.js';
import { readVectors } from '../support/vectors.js';

const CLOUD_EVIDENCE = readVectors('responses').evidence.filter(({ expect }) => expect.root);

async function visit({ Client, Policy, checkEvidence }, policyText) {
  const policy = Policy.parse(policyText);
  const client = new Client({ policy });
  const outcome = (path, init) =>
    client.fetch(path, init).then(
      async (response) => `${response.verdict.level} ${(await response.attested).level} ${await response.text()}`,
      (error) => error.message,
    );
  const form = new FormData();
  form.append('file', new File(['content'], 'é.txt'));
  await outcome('/cached');
  const roots = [];
  for (const saved of await (await fetch('/clouds')).json()) {
    const [evidence, itsPolicy] = [saved.evidence, saved.policy].map((json) => JSON.stringify(json));
    roots.push((await checkEvidence(evidence, Policy.parse(itsPolicy))).verdict.root);
  }
  return {
    roots,
    signed: await outcome('/page?q=é', { method: 'POST', body: 'form' }),
    request: await outcome(new Request('/page', { method: 'POST', body: 'held' })),
    upload: await outcome('/page', { method: 'POST', body: new Blob(['file'], { type: 'text/plain' }) }),
    form: (await outcome('/page', { method: 'POST', body: form })).slice(0, 28),
    posted: await outcome('/redirect?303', { method: 'POST', body: 'form', redirect: 'follow' }),
    streamed: await outcome('/stream'),
    file: await outcome('/static/a'),
    download: await outcome('/download'),
    cached: await outcome('/cached'),
    refused: await outcome('/redirect?302'),
    followed: await outcome('/redirect?302', { redirect: 'follow' }),
    changed: await outcome('/changed'),
    changedStream: await outcome('/stream/changed'),
    evidence: (await checkEvidence(await (await client.fetch('/page')).evidence(), policy)).verdict.level,
  };
}

for (const browser of ['chromium', 'firefox']) {
  test(`the library works in ${browser}`, async (t) => {
    const site = await Site.start(t);
    site.time = new FakeNode('time', 'rsa');
    site.intercept = (reply, { url }) => {
      if (url === '/cached') reply.headers['cache-control'] = 'private, max-age=600';
      if (url === '/clouds') reply.body = JSON.stringify(CLOUD_EVIDENCE);
      if (url.endsWith('/changed')) reply.body = 'changed';
    };
    const { refused, changed, changedStream, ...accepted } = await runInBrowser(browser, site, visit);
    assert.deepEqual(accepted, {
      roots: ['gce', 'azure'],
      signed: 'SIGNED ATTESTED POST /page form',
      request: 'SIGNED ATTESTED POST /page held',
      upload: 'SIGNED ATTESTED POST /page file',
      form: 'SIGNED ATTESTED POST /page -',
      posted: 'SIGNED ATTESTED GET /target',
      streamed: 'ATTESTED ATTESTED GET /stream',
      file: 'ATTESTED ATTESTED GET /static/a',
      download: 'SIGNED ATTESTED GET /download',
      cached: 'SIGNED ATTESTED GET /cached',
      followed: 'SIGNED ATTESTED GET /target',
      evidence: 'ATTESTED',
    });
    assert.match(refused, /^no proof: .* redirects/);
    assert.match(changed, /^body changed/);
    assert.match(changedStream, /^body changed/);
  });
}
