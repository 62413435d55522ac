// What the page says about its server: the badge in the header, and the warning below it.

import { troubleOf } from './connection.js';
import { button, byId, element } from './dom.js';

/** @import { Verdict } from '/.well-known/sporf/js/sporf.js' */

/** From the least serious to the most. */
const TROUBLES = {
  offline: { badge: 'Offline', title: 'The server did not answer', advice: 'Trying again…' },
  unavailable: {
    badge: 'Proof unavailable',
    title: 'A proof could not be fetched',
    advice: 'Nothing is known to be wrong. Your replies are kept until you retry.',
  },
  rejected: {
    badge: 'Server rejected',
    title: 'Your browser rejected a response',
    advice: 'Nothing more is shown or sent until the server is attested again.',
  },
};

/** @type {{rank: number, message: string, advice: HTMLElement} | undefined} the most serious failure since the server was last good */
let worst;

/** @param {Verdict} verdict */
export function showVerdict({ level, attester }) {
  setBadge(level.toLowerCase(), level === 'SIGNED' ? 'Awaiting attestation' : 'Server attested');
  byId('pretend').hidden = attester !== 'software';
}

/** @param {Error} error */
export function showFailure(error) {
  const trouble = troubleOf(error);
  const rank = Object.keys(TROUBLES).indexOf(trouble);
  if (worst && (worst.rank > rank || worst.message === error.message)) return;
  const words = TROUBLES[trouble];
  worst = { rank, message: error.message, advice: element('small', {}, words.advice) };
  const title = element('h2', { class: 'badge' }, words.title);
  const warning = element(
    'div',
    { class: 'warning', 'data-state': trouble },
    element('div', {}, title, element('p', {}, error.message), worst.advice),
    button('Dismiss', () => {
      warning.remove();
      byId('text').focus();
    }),
  );
  byId('warning').replaceChildren(warning);
  setBadge(trouble, words.badge);
}

/** The warning stays, so that it can still be read. */
export function showRecovery() {
  const words = 'Since then the server has been attested again, and the room reloaded.';
  worst?.advice.replaceChildren(element('span', { class: 'badge', 'data-state': 'attested' }, words));
  worst = undefined;
}

/**
 * @param {string} state
 * @param {string} label
 */
function setBadge(state, label) {
  byId('status').dataset.state = state;
  byId('status').textContent = label;
}
