import { Chat } from './chat.js';
import { byId, count } from './dom.js';
import { Replies } from './replies.js';

/** @import { Message } from './replies.js' */

/** The server's limit. A field's `maxlength` would cut a paste without a word. */
const MAX_TEXT = 2000;

export const chat = new Chat((id) => replies.forget(id));
const replies = new Replies(chat.connection, edit);

const composer = /** @type {HTMLFormElement} */ (byId('composer'));
const user = /** @type {HTMLInputElement} */ (byId('user'));
const text = /** @type {HTMLTextAreaElement} */ (byId('text'));

user.value = localStorage.getItem('user') ?? 'guest';
user.addEventListener('input', () => localStorage.setItem('user', user.value));

setDraft(sessionStorage.getItem('draft') ?? '');
text.addEventListener('input', noteDraft);
text.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

composer.addEventListener('submit', (event) => {
  event.preventDefault();
  text.focus();
  if (!text.value.trim()) return;
  replies.send(draft());
  setDraft('');
});

void chat.run();

function draft() {
  return { room: chat.room, user: user.value, text: text.value };
}

/** @param {string} words */
function setDraft(words) {
  text.value = words;
  noteDraft();
}

/** The form is not submitted while the draft is too long. */
function noteDraft() {
  const excess = text.value.length - MAX_TEXT;
  const problem = excess > 0 ? `This message is too long by ${count(excess, 'character')}.` : '';
  text.setCustomValidity(problem);
  byId('excess').textContent = problem;
  sessionStorage.setItem('draft', text.value);
}

/**
 * Opens the message's room. A draft in the composer is set aside first, so each keeps the room that it was meant for.
 *
 * @param {Message} message
 */
function edit(message) {
  if (text.value.trim()) replies.setAside(draft());
  location.hash = message.room;
  setDraft(message.text);
}
