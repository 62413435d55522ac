import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { Client, Verifier, checkEvidence } from '../../main/js/sporf.js';
import { BASE, Site } from './support/site.js';

const MIB = 1 << 20;

async function start(context, settings, entry) {
  const site = await Site.start(context);
  const client = new Client({ policy: site.policy(entry), ...settings });
  const get = (path, init) => client.fetch(site.origin + path, init);
  return { site, get, post: (body, init) => get('/pay', { method: 'POST', body, duplex: 'half', ...init }) };
}

const streamOf = (bytes) => new Blob([bytes]).stream();
const flipByte = (at) => (request) => void (request.url.startsWith(BASE) || (request.raw[at] ^= 1));

function form() {
  const data = new FormData();
  data.append('a "b"\n', 'line\nline é');
  data.append('file', new File(['content'], 'c"é.txt', { type: 'text/plain' }));
  data.append('blob', new Blob(['other']));
  return data;
}

for (const [kind, make] of Object.entries({
  string: () => 'to=é',
  bytes: () => new Uint16Array([1, 2, 3]),
  URLSearchParams: () => new URLSearchParams({ to: 'é' }),
  FormData: form,
  Blob: () => new Blob([randomBytes(2 * MIB + 1)], { type: 'image/png' }),
  stream: () => streamOf(randomBytes(2 * MIB)),
  'async iterable': async function* () {
    yield* [randomBytes(MIB - 1), randomBytes(2)];
  },
})) {
  test(`a body that is a ${kind} is covered`, async (t) => {
    const { site, post } = await start(t);
    site.application = (reply) => (reply.body = 'done');
    assert.deepEqual((await post(make())).verdict.uncovered, []);
    site.relay = flipByte(3);
    await assert.rejects(post(make()), { cause: 'wrong request', message: /request's body was changed/ });
  });
}

test('bytes are sent as they were at the call, with the options that came with them', async (t) => {
  const { site, post } = await start(t);
  const bytes = Buffer.from('<to=good>');
  const pending = post(bytes.subarray(1, -1), { headers: { 'x-tenant': 'seven' } });
  bytes.fill(0);
  assert.deepEqual((await pending).verdict.uncovered, []);
  const [{ body, headers }] = site.requestsFor('/pay');
  assert.deepEqual([body, headers['x-tenant'], headers['content-type']], ['to=good', 'seven', undefined]);
});

test('bytes may come with options whose getters read private fields', async (t) => {
  class Options {
    #method = 'POST';
    body = Buffer.from('to=good');
    get method() {
      return this.#method;
    }
  }
  const { site, get } = await start(t);
  assert.deepEqual((await get('/pay', new Options())).verdict.uncovered, []);
  assert.equal(site.requestsFor('/pay')[0].body, 'to=good');
});

test('FormData is encoded as the runtime encodes it', async (t) => {
  const { site, post } = await start(t);
  await post(form());
  await fetch(`${site.origin}/pay`, { method: 'POST', body: form() });
  const [ours, theirs] = site
    .requestsFor('/pay')
    .map(({ headers, body }) => body.replaceAll(headers['content-type'].split('boundary=')[1], '').trimEnd());
  assert.equal(ours, theirs);
});

test('a body that is removed or added is rejected', async (t) => {
  const { site, get, post } = await start(t);
  site.relay = (request) => (request.raw = Buffer.from(request.method === 'GET' ? 'added' : ''));
  await assert.rejects(post('pay'), { cause: 'wrong request', message: /did not reach/ });
  await assert.rejects(get('/page'), { cause: 'wrong request', message: /body was changed/ });
});

for (const [kind, wrap] of Object.entries({ Blob: (bytes) => new Blob([bytes]), stream: streamOf })) {
  test(`of a ${kind}, the part that the server read is covered`, async (t) => {
    const { site, post } = await start(t);
    const bytes = randomBytes(2 * MIB);
    site.application = (reply) => Object.assign(reply, { body: '', read: MIB + 5 });
    assert.deepEqual((await post(wrap(bytes))).verdict.uncovered, [`request body after byte ${MIB + 5}`]);
    site.relay = flipByte(MIB + 4);
    await assert.rejects(post(wrap(bytes)), { cause: 'wrong request' });
  });
}

test('a long stream is not kept, so a server that stops in its middle cannot be checked', async (t) => {
  const { site, post } = await start(t);
  const bytes = Buffer.alloc(18 * MIB);
  site.application = (reply) => (reply.body = '');
  assert.deepEqual((await post(streamOf(bytes))).verdict.uncovered, []);
  site.application = (reply) => Object.assign(reply, { body: '', read: 8 * MIB + 1 });
  await assert.rejects(post(streamOf(bytes)), { cause: 'proof unavailable', message: /cannot be read again/ });
});

test("the policy adds fields to vouch for, and takes out those that the site's proxies rewrite", async (t) => {
  const entry = { coveredFields: ['X-Role', 'User-Agent'], rewrittenFields: ['Authorization', 'X-Id'] };
  const { site, get } = await start(t, {}, entry);
  site.relay = ({ headers }) => Object.assign(headers, { authorization: 'gateway', 'x-id': '2' });
  const { verdict } = await get('/page', { headers: { 'x-id': '1', 'cache-control': 'no-cache' } });
  const names = ['authorization', 'cache-control', 'user-agent', 'x-id'];
  assert.deepEqual(
    verdict.uncovered,
    names.map((name) => `request field ${name}`),
  );
  site.relay = ({ headers }) => (headers['x-role'] = 'admin');
  await assert.rejects(get('/page'), { cause: 'wrong request', message: /: x-role$/ });
});

test("credentials that the application's own fetch adds are reported, not refused", async (t) => {
  const withToken = (input, init) => {
    input.headers?.set('authorization', 'token');
    return fetch(input, init);
  };
  const { get } = await start(t, { fetch: withToken });
  assert.deepEqual((await get('/page')).verdict.uncovered, ['request field authorization', 'request field cookie']);
});

test('report-only sends a refused request again, and reports the refusal', async (t) => {
  const { site, post } = await start(t, { reportOnly: true });
  site.relay = ({ headers }) => (headers.authorization = 'gateway');
  const response = await post('one');
  assert.deepEqual([await response.text(), response.verdict.cause], ['POST /pay one', 'wrong request']);
  assert.equal(await (await post(streamOf('two'))).text(), 'POST /pay two');
});

test('only covered lines are shown, however a proxy adds to them', async (t) => {
  const { site, get } = await start(t);
  const cookies = ['a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT', 'b=2'];
  site.application = ({ headers }) =>
    Object.assign(headers, { link: ['<a>, <b>', '<c>'], etag: '"1"', 'set-cookie': cookies });
  site.intercept = ({ headers }, { url }) => {
    if (url.startsWith(BASE)) return;
    Object.assign(headers, { link: ['<c>', '<x>', '<a>, <b>'], etag: 'W/"1"', 'x-added': '1' });
    headers['set-cookie'].unshift('balancer=1');
    if (url === '/moved') headers.refresh = '0; url=/elsewhere';
  };
  const { headers, unverifiedHeaders } = await get('/page');
  assert.deepEqual(
    [...headers],
    [
      ['content-type', 'text/plain'],
      ['etag', '"1"'],
      ['link', '<a>, <b>, <c>'],
      ...cookies.map((line) => ['set-cookie', line]),
    ],
  );
  assert.deepEqual(headers.getSetCookie(), cookies);
  assert.equal(unverifiedHeaders.get('x-added'), '1');
  await assert.rejects(get('/moved'), { cause: 'bad signature', field: 'refresh' });
});

test("a changed field repeats a GET only if the response is not this request's own", async (t) => {
  const { site, get } = await start(t);
  site.intercept = ({ headers }, request) => {
    if (request.headers['cache-control'] !== 'no-cache') headers['content-type'] = 'text/html';
  };
  assert.equal((await get('/public')).headers.get('content-type'), 'text/plain');
  await assert.rejects(get('/page'), { cause: 'bad signature', field: 'content-type' });
});

test('a version mismatch says which side to upgrade', async (t) => {
  const { site, get } = await start(t);
  site.intercept = ({ headers }, { url }) => void (headers['sporf-proof'] = `v=${url.slice(1)}, static`);
  await assert.rejects(get('/1'), { cause: 'version mismatch', message: /upgrade the server$/ });
  await assert.rejects(get('/3'), { cause: 'version mismatch', message: /upgrade the client$/ });
});

test('a range or a head that a cache cut is made again from the verified whole', async (t) => {
  const { site, get } = await start(t);
  site.application = ({ headers }) => (headers.etag = '"1"');
  site.relay = (request) => request.method === 'HEAD' && (request.method = 'GET');
  site.intercept = (reply, { headers }) => (headers.range ? { ...reply, status: 206, body: 'EVIL' } : undefined);
  const ask = async (headers) => {
    const response = await get('/public', { headers });
    return [response.status, response.headers.get('content-range'), await response.text()];
  };
  assert.deepEqual(await ask({ range: 'bytes=-6', 'if-range': '"1"' }), [206, 'bytes 5-10/11', 'public']);
  assert.deepEqual(await ask({ range: 'bytes=-6', 'if-range': '"0"' }), [200, null, 'GET /public']);
  assert.deepEqual(await ask({ range: 'bytes=0-1,3-4' }), [200, null, 'GET /public']);
  assert.deepEqual(await ask({ range: 'bytes=11-' }), [416, 'bytes */11', '']);
  const head = await get('/public', { method: 'HEAD' });
  assert.deepEqual([head.headers.get('content-length'), await head.text()], ['11', '']);
  site.intercept = (reply, { headers }) => ({ ...reply, status: headers.range ? 206 : 200, body: 'EVIL' });
  await assert.rejects(ask({ range: 'bytes=-6' }), { cause: 'body changed' });
});

test('a verifier checks a range that a cache cut against the whole, and a head against the digest', async (t) => {
  const site = await Site.start(t);
  const verifier = new Verifier({ policy: site.policy() });
  const cut = async (path, method, { status = 200, body = '', ...changed }) => {
    const request = verifier.prepare(method, site.origin + path, { range: status === 200 ? null : 'bytes=1-2' });
    const stored = await fetch(request.url, { headers: request.headers });
    const headers = { ...Object.fromEntries(stored.headers), ...changed };
    return verifier.verify(request, { status, headers, body: Buffer.from(body) });
  };
  for (const path of ['/public', '/static']) {
    const range = { status: 206, body: 'ET', 'content-range': 'bytes 1-2/11' };
    assert.equal((await cut(path, 'GET', range)).headers.get('content-range'), 'bytes 1-2/11');
    await assert.rejects(cut(path, 'GET', { ...range, body: 'EX' }), { cause: 'body changed' });
    await assert.rejects(cut(path, 'GET', { ...range, 'content-range': 'bytes 1-2/3' }), /content-range/);

    const before = site.requestsFor(path).length;
    assert.equal((await (await cut(path, 'HEAD', {})).attest()).level, 'ATTESTED');
    assert.equal(site.requestsFor(path).length, before + 1);
    await assert.rejects(cut(path, 'HEAD', { 'content-type': 'text/html' }), { cause: 'bad signature' });
    await assert.rejects(cut(path, 'HEAD', { 'sporf-digest': `sha-256=:${'A'.repeat(43)}=:` }), {
      name: 'VerificationError',
    });
    await assert.rejects(cut(path, 'HEAD', { body: 'EVIL' }), { cause: 'body changed' });
  }
});

test('the verdict after a redirect is that of the weakest hop', async (t) => {
  const { site, get } = await start(t);
  const init = { method: 'POST', body: 'form', redirect: 'follow' };
  site.application = (reply, { url }) => {
    if (url.startsWith('/redirect')) Object.assign(reply, { read: 2, headers: { location: '/stream' } });
  };
  const { verdict, attested } = await get('/redirect?303', init);
  assert.deepEqual([verdict.level, (await attested).level], ['SIGNED', 'ATTESTED']);
  for (const { uncovered } of [verdict, await attested]) assert.deepEqual(uncovered, ['request body after byte 2']);
  const stream = await new Client({ policy: site.policy() }).stream(`${site.origin}/redirect?303`, init);
  assert.deepEqual([stream.verdict.level, stream.verdict.uncovered], ['ATTESTED', verdict.uncovered]);

  // The last hop's proof is the first to be asked for, and the only one to be given.
  let asked = 0;
  site.relay = ({ url }) => url.endsWith('proofs') && asked++ > 0 && (site.answerStatus = 1);
  await assert.rejects((await get('/redirect?303', init)).attested, { cause: 'proof unavailable' });
});

test('a slice must be the one that was asked for', async (t) => {
  const { get } = await start(t);
  assert.equal((await get('/slice', { headers: { range: 'bytes=0-9' } })).status, 206);
  await assert.rejects(get('/slice', { headers: { range: 'bytes=1-9' } }), { cause: 'wrong request' });
});

test('each request of a redirect vouches for itself', async (t) => {
  const { site, get } = await start(t);
  const init = { method: 'POST', body: 'form', headers: { authorization: 'token' }, redirect: 'follow' };
  assert.deepEqual((await get('/redirect?303', init)).verdict.uncovered, []);
  site.relay = (request) => request.url.startsWith('/redirect') && flipByte(0)(request);
  await assert.rejects(get('/redirect?303', init), { cause: 'wrong request' });
  site.intercept = ({ headers }, { url }) => void (url.startsWith('/redirect') && delete headers['sporf-proof']);
  const { verdict, attested } = await get('/redirect?303', init);
  for (const { uncovered } of [verdict, await attested])
    assert.deepEqual(uncovered, ['request fields', 'request body']);
});

test('a redirect gives another origin no hash of a credential, and does not go on for ever', async (t) => {
  const { site, get } = await start(t);
  const other = await Site.start(t);
  site.application = ({ headers }, { url }) => (headers.location = url.endsWith('307') ? url : `${other.origin}/a b`);
  const init = { headers: { authorization: 'token' }, redirect: 'follow' };
  await assert.rejects(get('/redirect?302', init), { cause: 'unknown server' });
  assert.equal(other.requests[0].url, '/a%20b');
  assert.doesNotMatch(JSON.stringify(other.requests[0].headers), /authorization/);
  await assert.rejects(get('/redirect?307', init), /more than 20 redirects/);
});

test('a large body is sent in a way that Node keeps no copy of, and its redirect is still named', async (t) => {
  const sent = [];
  const spy = (input, init) => (sent.push([input.redirect, init.window]), fetch(input, init));
  const { get } = await start(t, { fetch: spy });
  const init = { method: 'POST', body: new Blob([Buffer.alloc(MIB + 1)]) };
  await assert.rejects(get('/redirect?303', init), { cause: 'no proof', message: /redirects/ });
  assert.deepEqual(sent, [['error', null]]);
  assert.equal(await (await get('/redirect?303', { ...init, redirect: 'follow' })).text(), 'GET /target');
});

test('a static file that a cache served is requested past the cache', async (t) => {
  const { site, get } = await start(t);
  site.answerStatus = 1;
  site.relay = ({ url }) => url.startsWith('/static/a?sporf=') && (site.answerStatus = undefined);
  const { verdict } = await get('/static/a?v=1', { headers: { authorization: 'token', 'if-none-match': '"1"' } });
  assert.deepEqual(verdict.uncovered, ['request fields']);
  const [{ headers }] = site.requestsFor('?sporf=');
  assert.deepEqual([headers.authorization, headers['if-none-match']], ['token', undefined]);
});

test('so is one whose ticket stays "not yet", as while a store is down', async (t) => {
  const { site, get } = await start(t);
  site.answerStatus = 3;
  site.relay = ({ url }) => url.startsWith('/static/a?sporf=') && (site.answerStatus = undefined);
  assert.equal((await get('/static/a')).verdict.level, 'ATTESTED');
});

test('a verifier covers what it is told of a request, and says what it is not', async (t) => {
  const site = await Site.start(t);
  const verifier = new Verifier({ policy: site.policy() });
  const uncovered = async (options) => {
    const request = await verifier.prepare('POST', `${site.origin}/pay`, options);
    const { method, headers, body = 'unseen' } = request;
    const response = await fetch(request.url, { method, headers, body });
    const answer = { status: response.status, headers: response.headers, body: await response.arrayBuffer() };
    return (await verifier.verify(request, answer)).verdict.uncovered;
  };
  const whole = { headers: { Cookie: ['a=1', 'b=2'] }, body: form() };
  assert.deepEqual(await uncovered(whole), []);
  assert.deepEqual(await uncovered(), ['request fields', 'request body']);
  assert.deepEqual(await uncovered({ body: 'a' }), ['request fields']);
  const partly = { headers: { 'x-name': 'é' }, unknownFields: ['Content-Type'] };
  assert.deepEqual(await uncovered(partly), ['request field content-type', 'request field x-name', 'request body']);
  site.relay = ({ headers }) => (headers.cookie = 'a=1');
  await assert.rejects(uncovered(whole), { cause: 'wrong request', message: /: cookie$/ });
});

test('evidence proves the request, and withholds credentials unless the caller decides otherwise', async (t) => {
  const { site, post } = await start(t);
  site.application = (reply) => Object.assign(reply, { body: 'done', headers: { 'set-cookie': 'id=hidden' } });
  const init = { headers: { authorization: 'hidden', 'x-tenant': 'seven' } };
  const check = (text) => checkEvidence(text, site.policy());
  const credentials = ['request field authorization', 'response field set-cookie'];

  const response = await post('to=good', init);
  const text = await response.evidence();
  assert.doesNotMatch(text, new RegExp(`hidden|${site.requestsFor('/pay')[0].headers['sporf-salt']}`));
  const { request, verdict } = await check(text);
  assert.deepEqual([request.headers['x-tenant'], String(Buffer.from(request.body))], ['seven', 'to=good']);
  assert.deepEqual(verdict.uncovered, credentials);
  await assert.rejects(check(text.replace('seven', 'eight')), { cause: 'wrong request', message: /x-tenant/ });
  await assert.rejects(check(text.replace(btoa('to=good'), btoa('to=EVIL'))), { cause: 'wrong request' });

  const chosen = await response.evidence({ show: ['Authorization', 'Set-Cookie'], withhold: ['x-tenant', '@body'] });
  assert.deepEqual((await check(chosen)).verdict.uncovered, ['request field x-tenant', 'request body']);
  const saved = async (body) => Object.keys(JSON.parse(await (await post(body)).evidence()).request).slice(2);
  assert.deepEqual(await saved('{"password": "hidden"}'), []);
  for (const body of ['user%5Bpassword%5D=a', 'password1=a', 'pwd=a', 'b&otp=1', '{\\"token\\":1', '<Password Type=']) {
    assert.deepEqual(await saved(body), [], body);
  }
  assert.deepEqual(await saved('{"max_tokens": 9, "spin": 1}'), ['bodySalt', 'body']);
  assert.deepEqual(await saved('a'.repeat(MIB + 1)), ['bodySalt']);
  assert.deepEqual(await saved(`${'a'.repeat(MIB - 3)}&token=hidden`), []);
});
