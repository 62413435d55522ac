// node streams.js POLICY ORIGIN node|chromium
// Reads the server's streams in Node, or on a page of another origin. It ends with the server running an unapproved file.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as sporf from '../../../../../sdk-browser/src/main/js/sporf.js';
import { testPage } from '../../../../../sdk-browser/src/test/js/support/browser.js';
import { startRelay } from './relay.js';

/** Runs in the page too, so it uses nothing around it. */
async function visit({ Client, Gate, Policy, VerifiedEventSource, checkEvidence }, { policyText, origin }) {
  const policy = Policy.parse(policyText);
  const client = new Client({ policy });
  const ticks = (query) => `${origin}/shop/ticks?${query}`;
  const decode = (bytes) => new TextDecoder().decode(bytes);
  const dataIn = (text) => [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => data);
  const saved = async (item) => {
    const { body, verdict } = await checkEvidence(await item.evidence(), policy);
    return [dataIn(decode(body)), verdict.uncovered.filter((entry) => entry.includes('chunks'))];
  };

  /** A client whose streams pass through `change`, as text. */
  const changing = (change) => {
    const relay = async (input, init) => {
      const response = await fetch(input, init);
      if (!response.headers.has('Sporf-Stream')) return response;
      const changed = new Response(change(await response.text()), response);
      return Object.defineProperty(changed, 'type', { value: response.type });
    };
    return new Client({ policy, fetch: relay });
  };
  const changed = changing((text) => text.replace('tick 3', 'tick 9'));
  const cut = changing((text) => text.slice(0, text.lastIndexOf('data: tick')));

  /** The events that are read, and then how the body ends. */
  async function drain(reader) {
    const seen = [];
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read())
        seen.push(...dataIn(decode(next.value)));
      return [...seen, 'end'];
    } catch (error) {
      return [...seen, error.cause ?? error.name];
    }
  }
  const read = async (from, url, init) => drain((await from.stream(url, init)).body.getReader());

  /** What an event source tells, until it has had `count` events or has closed. */
  function listen(url, settings, count = Infinity) {
    const source = new VerifiedEventSource(url, settings);
    const [log, events] = [[], []];
    return new Promise((resolve) => {
      source.onopen = () => log.push('open');
      source.onmessage = (event) => {
        log.push(`${event.lastEventId}: ${event.data}`);
        if (events.push(event) < count) return;
        source.close();
        resolve({ log, events });
      };
      source.onerror = ({ error }) => {
        log.push(error?.cause ?? error?.status ?? error?.name ?? 'end');
        if (source.readyState === source.CLOSED) resolve({ log: [...log, 'closed'], events });
      };
    });
  }

  const cases = {
    async whole() {
      const response = await client.stream(ticks('count=3'), { keepEvidence: true });
      const text = await response.text();
      const { level } = await response.attested;
      return [
        text,
        response.headers.get('Content-Type').split(';')[0],
        level,
        response.attestedBytes - text.length,
        await saved(response),
      ];
    },
    async open() {
      const response = await client.stream(ticks('count=1&hold=open'), { level: 'ATTESTED' });
      const reader = response.body.getReader();
      const { value } = await reader.read();
      const facts = [dataIn(decode(value)), response.verdict.level, response.attestedBytes - value.length];
      await reader.cancel();
      return [...facts, await response.attested.catch((error) => error.name)];
    },
    async aborted() {
      const aborting = new AbortController();
      const response = await client.stream(ticks('count=1&hold=aborted'), { signal: aborting.signal });
      const reader = response.body.getReader();
      await reader.read();
      const rest = drain(reader);
      aborting.abort();
      return rest;
    },
    async leftEarly() {
      const gate = new Gate();
      const response = await client.stream(ticks('count=1&hold=left'));
      gate.saw(response);
      const reader = response.body.getReader();
      await reader.read();
      await Promise.all([reader.cancel(), fetch(ticks('poke=left'))]);
      return gate.send(() => 'sent');
    },
    pastTheReadAhead: async () => (await read(client, ticks('count=5000'), { level: 'ATTESTED' })).slice(4999),
    async notAStream() {
      const response = await client.stream(`${origin}/shop/transfer`, { level: 'ATTESTED' });
      return [await response.text(), response.attestedBytes];
    },
    fetched: async () => dataIn(await (await client.fetch(ticks('count=2'))).text()),
    changed: () => read(changed, ticks('count=3')),
    cut: () => read(cut, ticks('count=3')),
    async resumed() {
      const { log, events } = await listen(ticks('count=2'), { client, headers: { 'X-Tenant': 'shop' } }, 3);
      return [log, await saved(events[1])];
    },
    async attestedEvents() {
      const { events } = await listen(ticks('count=1&hold=events'), { client, level: 'ATTESTED' }, 1);
      return events[0].verdict.level;
    },
    resumedAfterCut: async () => (await listen(ticks('count=2'), { client: cut }, 2)).log,
    closedByChange: async () => (await listen(ticks('count=3'), { client: changed })).log,
    closedByAnswer: async () => (await listen(`${origin}/shop/transfer`, { client })).log,
    async unapproved() {
      const gate = new Gate();
      const response = await client.stream(ticks('count=1&hold=idle'));
      gate.saw(response);
      const reader = response.body.getReader();
      await reader.read();
      const before = await gate.send(() => 'sent');
      await fetch(ticks('poke=idle&load'));
      await reader.read();
      const after = gate.send(() => 'sent').catch((error) => error.cause);
      return [before, await drain(reader), await after];
    },
  };
  const results = {};
  for (const [name, run] of Object.entries(cases)) results[name] = await run();
  return results;
}

const [policyFile, origin, runtime] = process.argv.slice(2);
const argument = { policyText: readFileSync(policyFile, 'utf8'), origin };
const page = testPage(visit, argument);
const site = await startRelay(0, origin, page.serve);
const results = await (runtime === 'node' ? visit(sporf, argument) : page.open(runtime, site.origin)).finally(
  site.close,
);

const three = [1, 2, 3].map((id) => `retry: 1\nid: ${id}\ndata: tick ${id}\n\n`).join('');
assert.deepEqual(results, {
  whole: [three, 'text/event-stream', 'ATTESTED', 0, [['tick 1', 'tick 2', 'tick 3'], []]],
  open: [['tick 1'], 'ATTESTED', 0, 'AbortError'],
  aborted: ['AbortError'],
  leftEarly: 'sent',
  pastTheReadAhead: ['tick 5000', 'end'],
  notAStream: ['done', 4],
  fetched: ['tick 1', 'tick 2'],
  changed: ['tick 1', 'tick 2', 'body changed'],
  cut: ['tick 1', 'tick 2', 'cut off'],
  resumed: [
    ['open', '1: shop 1', '2: shop 2', 'end', 'open', '3: shop 3'],
    [['shop 2'], ['response body outside chunks 1 to 1']],
  ],
  attestedEvents: 'ATTESTED',
  resumedAfterCut: ['open', '1: tick 1', 'cut off', 'open', '2: tick 2'],
  closedByChange: ['open', '1: tick 1', '2: tick 2', 'body changed', 'closed'],
  closedByAnswer: [200, 'closed'],
  unapproved: ['sent', ['unapproved software'], 'unapproved software'],
});
console.log('as expected');
