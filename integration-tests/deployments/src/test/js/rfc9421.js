// node rfc9421.js ORIGIN
// Checks responses with no code of Sporf's, and prints whether each signature holds.

import { createHash, createPublicKey, randomBytes } from 'node:crypto';
import { createVerifier, httpbis } from 'http-message-signatures';

const origin = process.argv[2];

async function keyLookup({ keyid }) {
  const { keys } = await (await fetch(new URL('/.well-known/sporf/jwks.json', origin))).json();
  const key = createPublicKey({ format: 'jwk', key: keys.find(({ kid }) => kid === keyid) });
  return { id: keyid, algs: ['ed25519'], verify: createVerifier(key, 'ed25519') };
}

async function exchange(method, path) {
  const request = {
    method,
    url: new URL(path, origin),
    headers: { 'Sporf-Nonce': randomBytes(16).toString('base64url'), 'Sporf-Request': 'v=2' },
  };
  const response = await fetch(request.url, { method, headers: request.headers, redirect: 'manual' });
  const body = Buffer.from(await response.arrayBuffer());
  return { request, status: response.status, headers: Object.fromEntries(response.headers), body };
}

/** The library knows no digests, so the field that it sees is made from the body. */
function holds({ request, status, headers, body }) {
  const digest = `sha-256=:${createHash('sha256').update(body).digest('base64')}:`;
  return httpbis.verifyMessage({ keyLookup }, { status, headers: { ...headers, 'sporf-digest': digest } }, request);
}

for (const [method, path] of [
  ['GET', '/shop/hello'],
  ['GET', '/shop/a%2Cb?q=%20'],
  ['GET', '/shop/public'],
  ['GET', '/shop/moved'],
  ['HEAD', '/shop/hello'],
  ['POST', '/shop/order'],
]) {
  console.log(`${method} ${path}: ${await holds(await exchange(method, path))}`);
}

const genuine = await exchange('GET', '/shop/hello');
for (const [part, change] of Object.entries({
  status: { status: 201 },
  fields: {
    headers: { ...genuine.headers, 'sporf-fields': (await exchange('GET', '/shop/hello')).headers['sporf-fields'] },
  },
  request: { request: { ...genuine.request, headers: { 'Sporf-Request': 'v=2, body' } } },
  body: { body: Buffer.from('changed') },
  URL: { request: { ...genuine.request, url: new URL('/shop/other', origin) } },
})) {
  console.log(`changed ${part}: ${await holds({ ...genuine, ...change })}`);
}
