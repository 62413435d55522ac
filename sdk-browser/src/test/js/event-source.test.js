import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { EventParser } from '../../main/js/event-parser.js';
import { Client, VerificationError, VerifiedEventSource } from '../../main/js/sporf.js';
import { bytes } from './support/formats.js';
import { BASE, Site } from './support/site.js';

const message = (data, lastEventId = '', type = 'message') => ({ type, data, lastEventId });

for (const [name, text, events] of [
  ['line ends', 'data: a\r\ndata:b\r\n\r\ndata:  c\r\rdata\n\n', [message('a\nb'), message(' c'), message('')]],
  ['a byte order mark and UTF-8', '\ufeffdata: é\u2028:\n\n', [message('é\u2028:')]],
  ['comments and unknown fields', ': hi\nData: no\nevent: lost\n\ndata: a\n\n', [message('a')]],
  ['types', 'event: add\ndata: a\n\ndata: b\n\n', [message('a', '', 'add'), message('b')]],
  ['ids', 'id: 1\n\nid: \0\ndata: a\n\nid\ndata: b\n\n', [message('a', '1'), message('b')]],
  ['an unfinished event', 'data: a\n\ndata: b\n', [message('a')]],
]) {
  test(`the parser reads ${name}, however the bytes are cut`, () => {
    const all = bytes(text);
    for (let cut = 0; cut <= all.length; cut++) {
      const parser = new EventParser('');
      assert.deepEqual([...parser.push(all.subarray(0, cut)), ...parser.push(all.subarray(cut))], events);
    }
  });
}

test('an id counts once its event has ended, and retry only if it is digits', () => {
  const parser = new EventParser('7');
  assert.deepEqual([...parser.push(bytes('retry: 5\nretry: 6s\nid: 8\n'))], []);
  assert.deepEqual([parser.lastEventId, parser.retryMillis], ['7', 5]);
});

/** A source whose first answer is one event, and whose later ones pass through `faults` in turn. */
async function start(context, faults) {
  const site = await Site.start(context);
  site.application = (reply) =>
    Object.assign(reply, { headers: { 'content-type': 'text/event-stream' }, body: 'retry: 1\nid: é\ndata: a\n\n' });
  const turns = [() => undefined, ...faults];
  site.intercept = (reply, { url }) => (url.startsWith(BASE) ? undefined : turns.shift()?.(reply));
  const source = new VerifiedEventSource(`${site.origin}/events`, { client: new Client({ policy: site.policy() }) });
  context.after(() => source.close());
  await once(source, 'message');
  return { site, source };
}

test("a source reconnects after a network failure and a proxy's 502, with the id in UTF-8", async (t) => {
  const { site, source } = await start(t, [() => assert.fail('no answer'), () => ({ status: 502, headers: {} })]);
  const errors = [];
  source.onerror = ({ error }) => errors.push([error?.name, source.readyState]);
  const [event] = await once(source, 'message');
  assert.deepEqual(
    errors,
    [undefined, 'TypeError', 'VerificationError'].map((name) => [name, source.CONNECTING]),
  );
  assert.equal(site.requestsFor('/events')[3].headers['last-event-id'], bytes('é').toString('latin1'));
  assert.deepEqual([event.data, event.origin, (await event.attest()).level], ['a', site.origin, 'ATTESTED']);
});

test('a source closes for good when an answer has no proof', async (t) => {
  const { source } = await start(t, [(reply) => void delete reply.headers['sporf-proof']]);
  const error = await new Promise((resolve) => (source.onerror = (event) => event.error && resolve(event.error)));
  assert.deepEqual([error.cause, source.readyState], ['no proof', source.CLOSED]);
});

for (const [cause, reported, state] of [
  ['stale', 'cut off', 'CONNECTING'],
  ['body changed', 'body changed', 'CLOSED'],
]) {
  test(`a chunk that fails with "${cause}" leaves a source ${state}`, async (t) => {
    const site = await Site.start(t);
    const client = new Client({ policy: site.policy() });
    t.mock.method(client, 'open', async () => ({
      response: new Response('', { headers: { 'content-type': 'text/event-stream' } }),
      body: { next: () => Promise.reject(new VerificationError(cause, 'chunk 0')) },
    }));
    const source = new VerifiedEventSource(`${site.origin}/events`, { client });
    t.after(() => source.close());
    const { error } = await new Promise((resolve) => (source.onerror = resolve));
    assert.deepEqual([error.cause, source.readyState], [reported, source[state]]);
  });
}
