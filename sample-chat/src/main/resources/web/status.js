// What the page says about its server: the badge in the header, and the warning below it.

import { troubleOf } from './connection.js';
import { button, byId, element } from './dom.js';

/** @import { Verdict } from '/.well-known/sporf/js/sporf.js' */

/** From the least serious to the most. */
const TROUBLES = {
  offline: { badge: 'Offline', title: 'The server is not available', advice: 'Trying again. Your replies are kept.' },
  unavailable: {
    badge: 'Proof unavailable',
    title: 'A proof could not be fetched',
    advice: 'Nothing is known to be wrong. Your replies are kept until you retry.',
  },
  rejected: {
    badge: 'Server rejected',
    title: 'Your browser rejected a response',
    advice: 'No message is shown or sent until the server is attested again.',
  },
};

/** @type {{rank: number, message: string, advice: HTMLElement} | undefined} the most serious failure since the server was last good */
let worst;

/** @param {Verdict} verdict */
export function showVerdict({ level, attester }) {
  setBadge(level.toLowerCase(), level === 'SIGNED' ? 'Awaiting attestation' : 'Server attested');
  byId('pretend').hidden = attester !== 'software';
}

/**
 * The badge follows the latest failure, and the warning the most serious.
 *
 * @param {Error} error
 */
export function showFailure(error) {
  const trouble = troubleOf(error);
  const { badge, title, advice } = TROUBLES[trouble];
  setBadge(trouble, badge);
  warn(Object.keys(TROUBLES).indexOf(trouble), trouble, title, error.message, advice);
}

/** The server stays rejected, since only a reload changes the policy. */
export function showNewPolicy() {
  const message =
    'Its keys or software differ from those that this page trusts, as they do after its state is deleted.';
  const advice = 'If you expected that, reload the page to accept them. Your replies are kept.';
  const reload = button('Reload', () => location.reload());
  warn(Infinity, 'rejected', 'The server has a new policy', message, advice, ' ', reload);
}

/** The warning stays, so that it can still be read. */
export function showRecovery() {
  const words = 'Since then the server has been attested again, and the room reloaded.';
  worst?.advice.replaceChildren(element('span', { class: 'badge', 'data-state': 'attested' }, words));
  worst = undefined;
}

/**
 * @param {number} rank
 * @param {string} state
 * @param {string} title
 * @param {string} message
 * @param {...(Node | string)} advice
 */
function warn(rank, state, title, message, ...advice) {
  if (worst && (worst.rank > rank || worst.message === message)) return;
  worst = { rank, message, advice: element('small', {}, ...advice) };
  const parts = [
    element('h2', { class: 'badge' }, title),
    element('p', {}, message),
    worst.advice,
    button('Dismiss', dismiss),
  ];
  byId('warning').replaceChildren(element('div', { class: 'warning', 'data-state': state }, ...parts));
}

function dismiss() {
  byId('warning').replaceChildren();
  byId('text').focus();
}

/**
 * @param {string} state
 * @param {string} label
 */
function setBadge(state, label) {
  byId('status').dataset.state = state;
  byId('status').textContent = label;
}
