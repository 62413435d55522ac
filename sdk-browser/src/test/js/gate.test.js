import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { Client, Gate, VerificationError } from '../../main/js/sporf.js';
import { Site } from './support/site.js';

/** A gate, and a diary of what it does. */
function start() {
  const events = [];
  const gate = new Gate({ onKept: () => events.push('kept'), onDropped: ({ cause }) => events.push(cause) });
  return {
    gate,
    send: (name, options) => gate.send(() => events.push(name), options).catch(() => events.push(`${name} failed`)),
    /** Shows the user something, whose latest attempt the test ends with `pass` or `fail`. */
    see() {
      const item = {
        attest: () =>
          new Promise((resolve, reject) => {
            Object.assign(item, { pass: resolve, fail: (cause) => reject(new VerificationError(cause, 'in a test')) });
          }),
      };
      gate.saw(item);
      return item;
    },
    async expect(...expected) {
      await settle();
      assert.deepEqual(events.splice(0), expected);
    },
  };
}

test('a request waits for all that was seen before it, and for nothing seen later', async () => {
  const { gate, see, send, expect } = start();
  send('at once');
  await expect('at once');
  const [first, second] = [see(), see()];
  send('a');
  const third = see();
  send('b');
  second.pass();
  await expect();
  assert.equal(gate.waiting, 2);
  first.pass();
  await expect('a');
  third.pass();
  await expect('b');
});

test('a rejection drops waiting and later requests with a notice, until a reset', async () => {
  const { gate, see, send, expect } = start();
  const item = see();
  send('a');
  item.fail('unapproved software');
  await expect('unapproved software', 'a failed');
  gate.retry();
  send('b');
  await expect('unapproved software', 'b failed');
  gate.reset();
  send('c');
  await expect('c');
});

test('an unavailable proof keeps requests for a retry', async () => {
  const { gate, see, send, expect } = start();
  const item = see();
  send('a');
  send('b');
  for (let attempt = 0; attempt < 2; attempt++) {
    item.fail('proof unavailable');
    await expect('kept', 'kept');
    gate.retry();
  }
  await expect();
  item.pass();
  await expect('a', 'b');
});

test('after a reset, a kept request waits for a retry and for the new content', async () => {
  const { gate, see, send, expect } = start();
  const [lost, forgotten] = [see(), see()];
  send('a');
  lost.fail('proof unavailable');
  await expect('kept');
  gate.reset();
  forgotten.fail('bad signature');
  await expect();
  const replacement = see();
  gate.retry();
  await expect();
  replacement.pass();
  await expect('a');
});

test('actions run one at a time, and one that throws holds nothing up', async () => {
  const { gate, send, expect } = start();
  let fail;
  const slow = gate.send(() => new Promise((_, reject) => (fail = reject)));
  send('next');
  await expect();
  fail(new Error('offline'));
  await assert.rejects(slow, /offline/);
  await expect('next');
});

test('a withdrawn request is never sent', async () => {
  const { see, send, expect } = start();
  const item = see();
  const controller = new AbortController();
  send('a', { signal: controller.signal });
  controller.abort();
  item.pass();
  await expect('a failed');
});

test('the gate is bounded, and fails closed', async () => {
  const { gate, see } = start();
  see();
  const waiting = Array.from({ length: 1024 }, () => gate.send(assert.fail));
  await assert.rejects(gate.send(assert.fail), RangeError);
  for (let i = 0; i < 4096; i++) see();
  await Promise.all(waiting.map((request) => assert.rejects(request, { cause: 'proof unavailable' })));
});

test('a reply never reaches a server that turned bad after it signed', async (t) => {
  const site = await Site.start(t);
  const { fetch } = new Client({ policy: site.policy() });
  const gate = new Gate();
  const readAndReply = async () => {
    gate.saw(await fetch(`${site.origin}/inbox`));
    return gate.send(() => fetch(`${site.origin}/reply`, { method: 'POST', level: 'ATTESTED' }));
  };
  assert.equal(await (await readAndReply()).text(), 'POST /reply');
  site.web.load('/tmp/rootkit', { approved: false });
  await assert.rejects(readAndReply(), { path: '/tmp/rootkit' });
  assert.equal(site.requestsFor('/reply').length, 1);
});
