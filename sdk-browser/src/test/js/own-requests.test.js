import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { fetchAnonymously, holding } from '../../main/extension/own-requests.js';

/**
 * A fetch whose first call is never answered.
 *
 * @param {import('node:test').TestContext} t
 */
function stuckOnce(t) {
  t.mock.timers.enable({ apis: ['setInterval'] });
  const signals = [];
  t.mock.method(globalThis, 'fetch', (url, { signal }) =>
    signals.push(signal) === 1
      ? new Promise((resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
      : Promise.resolve(new Response('second')),
  );
  return signals;
}

test('a request that is stuck behind a held one is sent again', async (t) => {
  const signals = stuckOnce(t);
  const answer = fetchAnonymously('http://localhost/proofs');
  const write = holding(answer);

  t.mock.timers.tick(2500);

  assert.equal(await (await write).text(), 'second');
  assert.deepEqual(
    signals.map(({ aborted }) => aborted),
    [true, false],
  );
});

test('a slow request is sent once while nothing is held, and its caller can end it', async (t) => {
  const signals = stuckOnce(t);
  const caller = new AbortController();
  const answer = fetchAnonymously('http://localhost/proofs', { signal: caller.signal });

  t.mock.timers.tick(10_000);
  caller.abort(new Error('too late'));

  await assert.rejects(answer, /too late/);
  assert.equal(signals.length, 1);
});

for (const [winner, name] of [
  [0, 'the first attempt'],
  [8, 'the latest repeat'],
]) {
  test(`at most two repeats are live, and ${name} can still answer`, async (t) => {
    t.mock.timers.enable({ apis: ['setInterval'] });
    const calls = [];
    t.mock.method(globalThis, 'fetch', (url, { signal }) => {
      return new Promise((resolve, reject) => {
        calls.push({ signal, resolve });
        signal.addEventListener('abort', () => reject(signal.reason));
      });
    });
    const live = () => calls.flatMap(({ signal }, index) => (signal.aborted ? [] : [index]));
    const write = holding(fetchAnonymously('http://localhost/proofs'));

    t.mock.timers.tick(2500);
    for (let repeat = 2; repeat <= 8; repeat++) {
      t.mock.timers.tick(2500);
      await setImmediate();
      assert.deepEqual(live(), [0, repeat - 1, repeat]);
    }
    calls[winner].resolve(new Response(name));

    assert.equal(await (await write).text(), name);
    assert.deepEqual(live(), [winner]);
    t.mock.timers.tick(10_000);
    assert.equal(calls.length, 9);
  });
}
