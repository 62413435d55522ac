import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { setImmediate } from 'node:timers';
import { MIB, sha256, toBytes, toHex } from '../../main/js/bytes.js';

for (const [count, length] of [
  [5000, 64],
  [20, MIB / 2],
]) {
  test(`${count} hashes of ${length} bytes are right, and let a server's other work run between them`, async () => {
    const bytes = new Uint8Array(length + 1).fill(0xe9, 1).subarray(1);
    const expected = createHash('sha256').update(bytes).digest('hex');
    let hasRun = false;
    setImmediate(() => (hasRun = true));
    for (let i = 0; i < count; i++) assert.equal(toHex(await sha256(bytes)), expected);
    assert.ok(hasRun);
  });
}

test('text of any length is taken as UTF-8', () => {
  for (const text of ['', '\0\x7f', '\x80', 'a\né', '😀', '\ud800', 'a'.repeat(64), `${'a'.repeat(64)}é`]) {
    assert.deepEqual(toBytes(text), new TextEncoder().encode(text));
  }
});
