// The demo's side panel. It causes trouble and explains verdicts; every warning comes from the chat's own checks.

import { Refusal, troubleOf } from '../connection.js';
import { button, count, element } from '../dom.js';
import { chat } from '../main.js';

/** @import { Verdict } from '/.well-known/sporf/js/sporf.js' */

const steps = element('ol', { class: 'steps' });
const outcome = element('p', { id: 'outcome', role: 'status' });
const paused = element(
  'p',
  { id: 'paused', hidden: '' },
  'The dashed buttons wait until the server is attested again.',
);
/** @type {HTMLButtonElement[]} */
const needTrust = [];
let signedAt = 0;
chat.connection.observers.push({ verdict: showVerdict, failure: showFailure });

// No script can check the page that brought it, so a tampered address is fetched again.
if (new URLSearchParams(location.search).has('tamper')) {
  chat.connection.ask(location.href).catch(() => {}); // The chat shows the failure.
}

// Not verified, since the panel must be there to reboot a server that is rejected.
/** @type {{peer: string, canReboot: boolean, fetchCommand: string}} */
const { peer, canReboot, fetchCommand } = await (await fetch('/demo/api/about')).json();

/**
 * @param {string} state
 * @param {string} title
 * @param {string} words
 */
function step(state, title, words) {
  return element('li', { 'data-state': state }, element('h3', { class: 'badge' }, title), element('p', {}, words));
}

/** @param {Verdict} verdict */
function showVerdict({ level, time, ownClock, attester, filesMeasured }) {
  const tpm = attester === 'software' ? 'pretend TPM' : 'TPM';
  const files = `${count(filesMeasured, 'measured file')}, all approved`;
  const clock = `${time.toLocaleTimeString()} by ${ownClock ? 'its own clock' : 'the time server'}`;
  const wait = signedAt ? `${((performance.now() - signedAt) / 1000).toFixed(1)} s later` : 'Then';
  signedAt = level === 'SIGNED' ? performance.now() : 0;
  pauseIfFailed();
  steps.replaceChildren(
    step(
      'attested',
      'Signed',
      `The last response came with a signature, by a key that the server’s ${tpm} had vouched for.`,
    ),
    level === 'SIGNED'
      ? step(
          'signed',
          'Not yet attested',
          `The software might have changed since then. Replies wait for the ${tpm}’s next quote, which will say.`,
        )
      : step('attested', 'Attested', `${wait}, a new quote covered the response itself: ${files}, at ${clock}.`),
  );
}

/** @param {Error} error */
function showFailure(error) {
  signedAt = 0;
  pauseIfFailed();
  const trouble = troubleOf(error);
  steps.replaceChildren(step(trouble, trouble === 'rejected' ? 'Rejected' : 'No proof', error.message));
}

function pauseIfFailed() {
  paused.hidden = !chat.failed;
  for (const made of needTrust) made.disabled = chat.failed;
}

/**
 * @param {string} action
 * @param {string} [room]
 */
function order(action, room = chat.room) {
  return chat.connection.ask(`/demo/api/${action}`, { json: { room } });
}

/** Never the lobby, where people talk. */
async function burst() {
  const room = chat.room === 'builds' ? 'random' : 'builds';
  const { body } = await order('burst', room);
  const link = element('a', { href: `#${room}` }, `Open #${room}`);
  link.addEventListener('click', showChat);
  outcome.replaceChildren(`${peer} signed ${count(body.sent, 'message')}. `, link, ' to see what checking them costs.');
}

/** Where the panel is below the chat, a result would be out of sight. */
function showChat() {
  scrollTo({ top: 0 });
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string} words
 * @param {(() => Promise<unknown>) | false} run false if it cannot be done
 */
function action(id, label, words, run) {
  const made = button(label, async () => {
    outcome.replaceChildren();
    made.after(outcome);
    try {
      if (run) await run();
    } catch (error) {
      if (error instanceof Refusal) outcome.replaceChildren(error.message); // The chat shows any other failure.
    }
    if (!outcome.hasChildNodes()) showChat();
  });
  made.append(element('small', {}, words));
  Object.assign(made, { id, disabled: !run });
  if (id !== 'reboot') needTrust.push(made);
  return element('li', {}, made);
}

const lasting = canReboot ? 'Only a reboot clears it.' : 'It stays in the real TPM until that is reset.';
const actions = [
  action('greet', 'Receive a message', 'Watch it turn from signed to attested.', () => order('greet')),
  action('burst', 'Send a burst', 'Floods a room that you don’t have open.', burst),
  action('tamper', 'Tamper with a response', 'Changes one letter on the way to you.', () =>
    chat.connection.ask('/api/server?tamper'),
  ),
  action('forge', 'Forge a message', 'Sends one, and plants one in the database.', () => order('forge')),
  action('load', 'Load an unapproved file', `The server measures it. ${lasting}`, () => order('load')),
  canReboot
    ? action('reboot', 'Reboot the pretend machine', 'Cuts the power with a proof still owed.', () => order('reboot'))
    : action(
        'reboot',
        'Reboot the pretend machine',
        'This demo uses a real TPM, whose reboot cannot be pretended.',
        false,
      ),
];

pauseIfFailed();
document.body.append(
  element(
    'aside',
    { class: 'panel', 'aria-label': 'Demo' },
    element('section', {}, element('h2', {}, 'The proof'), steps),
    element('section', {}, element('h2', {}, 'Try it'), paused, element('ul', { class: 'actions' }, ...actions)),
    element(
      'section',
      {},
      element('h2', {}, 'Check from outside'),
      element(
        'p',
        {},
        'This page’s script and policy come from the server that they check. For a verdict of your own:',
      ),
      element('code', {}, ...fetchCommand.split(' ').flatMap((word) => [element('span', {}, word), ' '])),
    ),
  ),
);
