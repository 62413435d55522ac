// Draws the rooms and the messages.

import { byId, count, element } from './dom.js';

/** @import { Member, Room } from './chat.js' */
/** @import { Line } from './reader.js' */

const MAX_LINES = 1000;
const LABELS = {
  signed: 'Signed, not yet attested',
  attested: 'Attested',
  unavailable: 'Signed, proof unavailable',
  offline: 'Signed, proof unavailable',
  rejected: 'Server rejected',
};
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

/**
 * @param {Room} room
 * @param {Member} self
 * @param {Member[]} peers
 */
export function enter(room, self, peers) {
  document.title = `#${room.name} on ${self.name} · Sporf Chat`;
  byId('title').textContent = `# ${room.name}`;
  byId('topic').textContent = room.topic;
  byId('text').setAttribute('placeholder', `Message #${room.name}`);
  byId('home').textContent = `@${self.name}`;
  byId('peers').replaceChildren(
    ...peers.map(({ name, url }) =>
      element('a', { href: `${url}#${room.name}`, target: '_blank' }, `Join from ${name} ↗`),
    ),
  );
  byId('messages').replaceChildren();
  byId('checks').replaceChildren();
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
 * Adds the lines of one response, as signed.
 *
 * @param {Line[]} lines
 * @param {string} home this server's name
 * @returns {(state: keyof typeof LABELS) => void} changes their state
 */
export function append(lines, home) {
  const list = byId('messages');
  const rows = lines.map((line) => row(line, home));
  const mark = (/** @type {keyof typeof LABELS} */ state) => {
    for (const made of rows.filter(({ classList }) => classList.contains('message')))
      setState(made, state, LABELS[state]);
  };
  mark('signed');
  list.append(...rows);
  while (list.childElementCount > MAX_LINES) list.firstElementChild?.remove();
  return mark;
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
 * @param {string} home
 */
function row(line, home) {
  if ('note' in line) return element('li', { class: 'note' }, line.note);
  if ('warning' in line) return element('li', { class: 'note badge', 'data-state': 'rejected' }, line.warning);
  const { user, server, time, text } = line;
  const when = element('time', { datetime: time.toISOString(), title: time.toLocaleString() }, clock.format(time));
  const made = messageRow(user, text, element('small', {}, `@${server}`), when);
  made.classList.toggle('remote', server !== home);
  return made;
}
