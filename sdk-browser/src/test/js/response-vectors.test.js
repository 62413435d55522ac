import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Policy, VerificationError, Verifier, checkEvidence } from '../../main/js/sporf.js';
import { bytes } from './support/formats.js';
import { base64, readVectors, sentRequest } from './support/vectors.js';

const vectors = readVectors('responses');
const policyOf = (vector) => Policy.parse(JSON.stringify(vector.policy));

/** What the case's endpoints answer. A number in place of bytes is a status. */
function serve({ proofs, logs, certificates }, url) {
  const [, name, argument, from] = /\/(proofs|log|certificate|time)\/?([^?]*)(?:\?from=(\d+))?$/.exec(url);
  const answer = { proofs, log: logs[argument], certificate: certificates[argument] }[name] ?? 404;
  if (typeof answer === 'number') return new Response(null, { status: answer });
  return new Response(name === 'log' ? bytes(...answer.slice(Number(from)).map(base64)) : base64(answer));
}

async function outcomeOf(attest) {
  try {
    const { level, time, attester, uncovered } = await attest();
    return { result: level, time: time.getTime(), software: attester === 'software', uncovered };
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    return { result: error.cause, path: error.path, message: error.message };
  }
}

/** One value for each field, as `Headers` shows them. */
const joined = (lines) =>
  Object.fromEntries([...new Headers(lines)].map(([name]) => [name, new Headers(lines).get(name).trim()]));

function assertMeets(outcome, { mentions = '', lines, ...expected }) {
  assert.ok((outcome.message ?? '').includes(mentions), `${JSON.stringify(outcome)} does not mention ${mentions}`);
  if (lines) assert.deepEqual(joined(outcome.lines), joined(lines));
  const relevant = Object.fromEntries(Object.keys(expected).map((name) => [name, outcome[name]]));
  assert.deepEqual(relevant, expected, `${JSON.stringify(outcome)} is not ${JSON.stringify(expected)}`);
}

for (const vector of vectors.responses) {
  test(`response: ${vector.name}`, async () => {
    let current;
    const fetch = async (url) => serve(current, url);
    const verifier = new Verifier({ policy: policyOf(vector), clock: () => vector.now, fetch });
    for (current of [...vectors.responses.filter(({ name }) => name === vector.after), vector]) {
      const { request, response } = current;
      let check;
      const outcome = await outcomeOf(async () => {
        check = await verifier.begin(sentRequest(request), { ...response, body: base64(response.body) });
        return check.attest();
      });
      assertMeets({ ...outcome, signed: check?.verdict?.level === 'SIGNED', lines: check?.headers }, current.expect);
      if (outcome.result !== 'ATTESTED') continue;
      const { verdict, url, headers } = await checkEvidence(await check.evidence(), policyOf(vector));
      assert.deepEqual(verdict, { ...(await check.attest()), url, uncovered: verdict.uncovered });
      for (const [name, value] of Object.entries(headers)) assert.equal(value, check.headers.get(name));
    }
  });
}

for (const section of ['evidence', 'evidenceOfVersion1']) {
  for (const vector of vectors[section]) {
    test(`${section}: ${vector.name}`, async () => {
      let checked;
      const check = async () =>
        (checked = await checkEvidence(JSON.stringify(vector.evidence), policyOf(vector))).verdict;
      assertMeets({ ...(await outcomeOf(check)), lines: checked?.headers }, vector.expect);
    });
  }
}
