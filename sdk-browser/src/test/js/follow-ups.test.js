import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { FollowUps } from '../../main/js/live/follow-ups.js';
import { proofs } from './support/formats.js';

const EXPIRED = 2;

/** Asks for the tickets of each group at once, answers when all wait, and returns the positions in each request. */
async function requestsFor(...groups) {
  const requests = [];
  let answer;
  const answering = new Promise((resolve) => (answer = resolve));
  const followUps = new FollowUps('http://localhost/', async (url, { body }) => {
    const positions = body.split('\n').map((ticket) => ticket.split('.')[3] ?? 'static');
    requests.push(positions);
    await answering;
    return new Response(proofs(positions.map(() => EXPIRED)));
  });
  const outcomes = [];
  for (const group of groups) {
    const tickets = group.map((position) => (position === 'static' ? 's.leaf' : `node.boot.run.${position}.salt`));
    outcomes.push(...tickets.map((ticket) => assert.rejects(followUps.proof(ticket), { status: 410 })));
    await setTimeout(20); // Timers fire in order, so the gathering has ended.
  }
  answer();
  await Promise.all(outcomes);
  return requests;
}

const BOTH_BUSY = [['1-0'], ['1-1']];

test('a page takes one request, even if it spans two quotes', async () => {
  assert.deepEqual(await requestsFor(['1-0', 'static', '2-0']), [['1-0', 'static', '2-0']]);
});

test('a queued response does not wait for the quote of a newer one', async () => {
  const requests = await requestsFor(...BOTH_BUSY, ['s4', '1-2', '2-0', '1-3', '2-1']);
  assert.deepEqual(requests, [...BOTH_BUSY, ['s4', '1-2', '1-3'], ['2-0', '2-1']]);
});

test('a backlog of quoted epochs leaves at once', async () => {
  const requests = await requestsFor(...BOTH_BUSY, ['1-2', '2-0', '3-0', '4-0', '5-0']);
  assert.deepEqual(requests, [...BOTH_BUSY, ['1-2', '2-0', '3-0'], ['4-0'], ['5-0']]);
});

test('the order of the hints cannot multiply the requests', async () => {
  const requests = await requestsFor(...BOTH_BUSY, ['1-2', '3-0', '5-0', '7-0', '8-0', '6-0', '4-0', '2-0']);
  assert.equal(requests.length, BOTH_BUSY.length + 3);
});
