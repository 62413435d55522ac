import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { test } from 'node:test';
import { FetchedPolicy, Policy } from '../../main/js/sporf.js';
import { readVectors } from './support/vectors.js';

const vectors = readVectors('policies');
const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

async function assertResult({ result, mentions = '' }, read) {
  if (result === 'valid') return assert.ok((await read()) instanceof Policy);
  return assert.rejects(read, (error) => error.cause === result && error.message.includes(mentions));
}

for (const vector of vectors.policies) {
  test(`policy: ${vector.name}`, () =>
    assertResult(vector, async () => Policy.parse(textOf(vector.text ?? vector.policy))));
}

for (const vector of vectors.signed) {
  test(`signed policy: ${vector.name}`, () => {
    const { releaseKey, pinnedName: name, allowSoftware } = vector;
    const storage = { getItem: () => String(vector.highestSerial), setItem() {} };
    const fetch = async () => new Response(textOf(vector.document));
    const policy = new FetchedPolicy({
      url: 'https://shop.example/policy',
      releaseKey,
      name,
      allowSoftware,
      storage,
      fetch,
    });
    return assertResult(vector, () => policy.current(vector.now));
  });
}

test('a file that is huge, deep or not UTF-8 is refused by its cause', () => {
  for (const [source, message] of [
    [new Uint8Array(32 * 1024 * 1024 + 1), /larger than 32 MiB/],
    ['['.repeat(1_000_000), /nested too deeply/],
    [Buffer.from('\ufeff{}', 'utf16le'), /UTF-8/],
    ['{"a": 1, "\\u0061": 2}', /"a" is repeated/],
  ]) {
    assert.throws(() => Policy.parse(source), { cause: 'bad policy', message });
  }
});
