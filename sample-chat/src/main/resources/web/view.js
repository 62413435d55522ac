// Draws the rooms and the messages.

import { byId, count, element } from './dom.js';

/** @import { Member, Room } from './chat.js' */
/** @import { Line } from './reader.js' */

const LABELS = {
  signed: 'Signed, not yet attested',
  attested: 'Attested',
  unavailable: 'Signed, proof unavailable',
  offline: 'Signed, proof unavailable',
  rejected: 'Server rejected',
};
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

/**
 * Shows a room, with no messages yet.
 *
 * @param {string} room
 * @param {Room[]} rooms
 */
export function enter(room, rooms) {
  byId('title').textContent = `# ${room}`;
  byId('topic').textContent = rooms.find(({ name }) => name === room)?.topic ?? '';
  byId('text').setAttribute('placeholder', `Message #${room}`);
  byId('messages').replaceChildren();
  byId('checks').replaceChildren();
  showRooms(rooms, room);
}

/**
 * @param {string} room
 * @param {Member} self
 * @param {Member[]} peers
 */
export function showServers(room, self, peers) {
  document.title = `#${room} on ${self.name} · Sporf Chat`;
  byId('home').textContent = `@${self.name}`;
  byId('peers').replaceChildren(
    ...peers.map(({ name, url }) => element('a', { href: `${url}#${room}`, target: '_blank' }, `Join from ${name} ↗`)),
  );
}

/**
 * Keeps each link that is already there, since it may have the focus.
 *
 * @param {Room[]} rooms
 * @param {string} current
 */
export function showRooms(rooms, current) {
  for (const { name, unverified } of rooms) {
    const id = `room-${name}`;
    if (!document.getElementById(id)) {
      byId('rooms').append(element('li', {}, element('a', { id, href: `#${name}` })));
    }
    const waiting = unverified > 0 && name !== current ? `${unverified} unverified` : '';
    byId(id).replaceChildren(`# ${name}`, element('small', {}, waiting));
    byId(id).setAttribute('aria-current', String(name === current));
  }
}

/**
 * Says how far the messages among these rows are proved.
 *
 * @param {HTMLElement[]} rows
 * @param {keyof typeof LABELS} state
 */
export function mark(rows, state) {
  for (const made of rows) if (made.classList.contains('message')) setState(made, state, LABELS[state]);
}

/**
 * @param {number} messages
 * @param {number} checks
 */
export function showChecks(messages, checks) {
  byId('checks').textContent =
    `Your browser verified ${count(messages, 'message')} with ${count(checks, 'signature check')}.`;
}

/**
 * @param {string} user
 * @param {string} text
 * @param {...Node} details what follows the name
 */
export function messageRow(user, text, ...details) {
  return element(
    'li',
    { class: 'message' },
    element('span', { class: 'avatar', 'aria-hidden': 'true' }, ([...user][0] ?? '').toUpperCase()),
    element(
      'p',
      { class: 'byline' },
      element('b', {}, element('bdi', {}, user)),
      ...details,
      element('span', { class: 'badge' }),
    ),
    element('p', { class: 'text', dir: 'auto' }, text),
  );
}

/**
 * @param {HTMLElement} message
 * @param {string} state
 * @param {string} label
 */
export function setState(message, state, label) {
  message.dataset.state = state;
  message.querySelector('.badge')?.replaceChildren(label);
}

/**
 * @param {Line} line
 * @param {number} entry its id in the history
 * @param {string} home this server's name
 */
export function row(line, entry, home) {
  const made = draw(line, home);
  made.dataset.entry = String(entry);
  return made;
}

/**
 * @param {Line} line
 * @param {string} home
 */
function draw(line, home) {
  if ('note' in line) return element('li', { class: 'note' }, line.note);
  if ('warning' in line) return element('li', { class: 'note badge', 'data-state': 'rejected' }, line.warning);
  const { user, server, time, text } = line;
  const when = element('time', { datetime: time.toISOString(), title: time.toLocaleString() }, clock.format(time));
  const made = messageRow(user, text, element('small', {}, `@${server}`), when);
  made.classList.toggle('remote', server !== home);
  return made;
}
