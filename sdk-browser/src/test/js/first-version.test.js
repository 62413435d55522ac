import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Policy, checkEvidence } from '../../main/js/sporf.js';

const read = (name) => readFileSync(new URL(`../../../../conformance/v1/web/${name}.json`, import.meta.url), 'utf8');

test("release 1's evidence verifies, with its request uncovered, and not once changed", async () => {
  const policy = Policy.parse(read('policy'));
  const { verdict, headers, request } = await checkEvidence(read('evidence'), policy);
  assert.deepEqual([verdict.level, verdict.uncovered], ['ATTESTED', ['request fields', 'request body']]);
  assert.deepEqual([headers, request], [{ 'content-type': 'text/plain' }, { headers: {}, body: undefined }]);
  await assert.rejects(checkEvidence(read('evidence').replace('text/plain', 'text/html'), policy), {
    cause: 'bad signature',
  });
});
