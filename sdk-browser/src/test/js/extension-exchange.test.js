// What the extension makes of Firefox's view of a body, and which fields it lets through.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importExtension } from './support/extension.js';

const { bodyOf } = await importExtension('background/uploads.js');
const { cookieOf } = await importExtension('background/held-cookies.js');
const { checkNoneVoided, onlyCovered } = await importExtension('background/covered-fields.js');

/**
 * @param {string} sent
 * @param {object | undefined} shown
 */
function known(sent, shown, type = 'main_frame') {
  const requestHeaders = [
    { name: 'Content-Type', value: 'application/x-www-form-urlencoded' },
    { name: 'Content-Length', value: String(sent.length) },
  ];
  const body = bodyOf({ method: 'POST', type, originUrl: 'https://shop.example/', requestHeaders }, shown);
  return body && Buffer.from(body).toString();
}

test('a form is known if only one text decodes to it', () => {
  assert.equal(known('a=x+%2F&b=1&b=2', { formData: { a: ['x /'], b: ['1', '2'] } }), 'a=x+%2F&b=1&b=2');
  assert.equal(known('a=1&b=', { formData: { a: ['1'], b: [''] } }, 'xmlhttprequest'), 'a=1&b=');

  assert.equal(known('a=1&b=2&a=3', { formData: { a: ['1', '3'], b: ['2'] } }), undefined);
  assert.equal(known('a=1&7=2', { formData: { a: ['1'], 7: ['2'] } }), undefined);
  assert.equal(known('a=1&__proto__=2', { formData: { a: ['1'] } }), undefined);
  assert.equal(known('a=%2f', { formData: { a: ['/'] } }, 'xmlhttprequest'), undefined);
  assert.equal(known('a=x y', { formData: { a: ['x y'] } }, 'xmlhttprequest'), undefined);
});

test('raw bytes are known only if they are all there', () => {
  const bytes = new TextEncoder().encode('ab').buffer;
  assert.equal(known('abab', { raw: [{ bytes }, { bytes }] }), 'abab');

  assert.equal(known('abab', { raw: [{ bytes }, { file: '<file>' }] }), undefined);
  assert.equal(known('abab', { raw: [{ bytes, truncated: true }] }), undefined);
  assert.equal(known('abab', undefined), undefined);
});

test('a proxy may tighten a page, and neither loosen it nor override the application', () => {
  const passed = (/** @type {string} */ name, /** @type {string} */ value, /** @type {string[][]} */ lines = []) =>
    onlyCovered([{ name, value }], lines).map((/** @type {{value: string}} */ line) => line.value);

  assert.deepEqual(passed('Referrer-Policy', 'no-referrer'), ['no-referrer']);
  assert.deepEqual(passed('Referrer-Policy', 'unsafe-url'), []);
  assert.deepEqual(passed('Referrer-Policy', 'same-origin', [['referrer-policy', 'no-referrer']]), ['no-referrer']);
  assert.deepEqual(passed('Strict-Transport-Security', 'max-age=0'), []);
  assert.deepEqual(passed('Clear-Site-Data', '"*"'), []);
  assert.deepEqual(passed('Signature', 'added=1, sporf=:AA==:'), ['sporf=:AA==:']);
});

test('a line that Firefox cannot be made to drop may not void a restriction', () => {
  const check = (name, value, own) => () => checkNoneVoided([{ name, value }], own ? [[name.toLowerCase(), own]] : []);
  for (const name of ['Embedder', 'Opener', 'Resource'].map((kind) => `Cross-Origin-${kind}-Policy`)) {
    assert.doesNotThrow(check(name, 'same-origin'));
    assert.doesNotThrow(check(name, 'same-origin', 'same-origin'));
    assert.throws(check(name, 'same-origin, same-origin', 'same-origin'), { field: name.toLowerCase() });
  }
  assert.doesNotThrow(check('X-Frame-Options', 'DENY, SAMEORIGIN', 'DENY'));
  assert.throws(check('X-Frame-Options', '", DENY, "', 'DENY'), { cause: 'bad signature' });
});

test('an added frame-ancestors does not displace X-Frame-Options', () => {
  const name = 'content-security-policy';
  const added = (value, ...lines) => onlyCovered([{ name, value }], lines).slice(1);
  const [deny, open] = [['x-frame-options', 'DENY'], 'img-src *; Frame-Ancestors *'];

  assert.deepEqual(added(open, deny), [{ name, value: "frame-ancestors 'none'" }]);
  assert.deepEqual(added(open, ['x-frame-options', 'sameorigin']), [{ name, value: "frame-ancestors 'self'" }]);
  assert.deepEqual([added(open), added(open, deny, [name, open]), added('img-src *', deny)], [[], [], []]);
});

test('only a static file keeps validators that are not covered', () => {
  const validators = ['ETag', 'Last-Modified'].map((name) => ({ name, value: '1' }));
  const passed = (/** @type {string} */ proof) =>
    onlyCovered([{ name: 'Sporf-Proof', value: proof }, ...validators, { name: 'Link', value: '<a>' }], []).slice(1);

  assert.deepEqual(passed('v=2, static, seen=""'), validators);
  assert.deepEqual(passed('v=2, have=:AA==:'), []);
});

test('a cookie that was held back keeps its attributes', () => {
  const url = 'https://shop.example/cart/items?a=/b';
  const read = (/** @type {string} */ line) => JSON.parse(JSON.stringify(cookieOf(line, url, 5000)));
  const plain = { url, name: 'id', value: 'a=b', path: '/cart', secure: false, httpOnly: false };

  assert.deepEqual(read('id = a=b; Path=cart; Expires=soon'), plain);
  assert.deepEqual(read('id=a=b;secure; HttpOnly; SameSite=None; Domain=shop.example; Path=/'), {
    ...plain,
    ...{ secure: true, httpOnly: true, sameSite: 'no_restriction', domain: 'shop.example', path: '/' },
  });
  assert.equal(read('id=; Expires=Fri, 01-Jan-2100 00:00:00 GMT').expirationDate, 4_102_444_800);
  assert.equal(read('id=; Max-Age=60; Expires=Fri, 01 Jan 2100 00:00:00 GMT').expirationDate, 65);
  assert.equal(read('id=; Expires=Thu, 01 Jan 1970 00:00:00 GMT').expirationDate, 1);
});
