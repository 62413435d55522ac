import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { test } from 'node:test';
import { MessageVerifier, keyIdOf } from '../../main/js/sporf.js';
import { hex, readVectors } from './support/vectors.js';

const vectors = readVectors('messages');
const mlDsa = vectors.keys.find(({ algorithm }) => algorithm === 'ML-DSA-65');
const keys = vectors.keys.filter((key) => key !== mlDsa).map(({ pem }) => pem);
const [sample] = vectors.cases;
const signed = ({ message, signature }) => ({ message: hex(message), signature: hex(signature) });

function reasonOf(result) {
  if (result.ok) return 'OK';
  if (/unknown version/.test(result.error.message)) return 'UNSUPPORTED_VERSION';
  if (/inconsistent splice/.test(result.error.message)) return 'INCONSISTENT_SPLICE';
  return result.error.cause.toUpperCase().replace(' ', '_');
}

for (const vector of vectors.cases) {
  test(`vector: ${vector.name}`, async () => {
    const [result] = await new MessageVerifier({ keys, context: vector.context }).verifyAll([signed(vector)]);
    if (vector.needs === mlDsa.algorithm) return assert.equal(reasonOf(result), 'UNKNOWN_KEY');
    assert.equal(reasonOf(result), vector.result);
    assert.equal(result.keyId, vector.keyId && hex(vector.keyId).toString('base64url'));
  });
}

for (const { name, context, messages, publicKeyOperations } of vectors.chains) {
  test(`chain: ${name}`, async () => {
    const verifier = new MessageVerifier({ keys, context });
    const results = await verifier.verifyAll(messages.map(signed));
    assert.deepEqual(
      results.map(reasonOf),
      messages.map(({ result }) => result),
    );
    assert.equal(verifier.publicKeyOperations, publicKeyOperations);
    for (const message of messages) {
      const [alone] = await new MessageVerifier({ keys, context }).verifyAll([signed(message)]);
      assert.equal(reasonOf(alone), message.alone ?? message.result);
    }
  });
}

test('overlapping calls for one head share one public-key operation', async () => {
  const { context, messages } = vectors.chains.find(({ name }) => name === 'one batch');
  const verifier = new MessageVerifier({ keys, context });
  await Promise.all(messages.map(signed).map(({ message, signature }) => verifier.verify(message, signature)));
  assert.equal(verifier.publicKeyOperations, 1);
});

test('verify takes text and base64, and throws on a forgery', async () => {
  const verifier = new MessageVerifier({ keys, context: sample.context });
  const [text, signature] = [hex(sample.message).toString(), hex(sample.signature).toString('base64')];
  assert.deepEqual(await verifier.verify(text, signature), { keyId: await keyIdOf(keys[0]) });
  await assert.rejects(verifier.verify(`${text}!`, signature), { cause: 'bad signature' });
  await assert.rejects(verifier.verify(text, '<no base64>'), { cause: 'malformed' });
});

test('no change to one byte of a spliced signature is accepted', async () => {
  const vector = vectors.cases.find(({ name }) => name === 'spliced, size 3 to 7');
  const { message, signature } = signed(vector);
  const changed = Array.from(signature, (_, i) => ({ message, signature: signature.with(i, signature[i] ^ 1) }));
  const results = await new MessageVerifier({ keys, context: vector.context }).verifyAll(changed);
  assert.deepEqual(
    results.filter(({ ok }) => ok),
    [],
  );
});

test('a key reads the same in every form', async () => {
  const { pem, spki, id } = vectors.keys[0];
  for (const key of [pem, `\ufeff${pem.replaceAll('\n', '\r\n')}\r\n`, hex(spki), hex(spki).toString('base64')]) {
    assert.equal(await keyIdOf(key), hex(id).toString('base64url'));
  }
});

test('a key that WebCrypto cannot use is named', () => {
  assert.throws(() => new MessageVerifier({ keys: [mlDsa.pem], context: 'chat' }), /ML-DSA key.*Java SDK/);
  const marked = generateKeyPairSync('rsa-pss', { modulusLength: 1024 }).publicKey.export({
    type: 'spki',
    format: 'pem',
  });
  assert.throws(() => new MessageVerifier({ keys: [marked], context: 'chat' }), /RSASSA-PSS.*sporf inspect/);
});

test('a wrong setting is named', () => {
  assert.throws(() => new MessageVerifier({ keys, context: '' }), /context/);
  assert.throws(() => new MessageVerifier({ keys: keys[0], context: 'chat' }), /array/);
  assert.throws(() => new MessageVerifier({ keys: ['AAAA'], context: 'chat' }), /SubjectPublicKeyInfo/);
  assert.throws(
    () => new MessageVerifier({ keys: [keys[0].replaceAll('PUBLIC', 'PRIVATE')], context: 'chat' }),
    /private/,
  );
});
