import { Chat } from './chat.js';
import { byId } from './dom.js';

export const chat = new Chat();

const composer = /** @type {HTMLFormElement} */ (byId('composer'));
const user = /** @type {HTMLInputElement} */ (byId('user'));
const text = /** @type {HTMLTextAreaElement} */ (byId('text'));

user.value = localStorage.getItem('user') ?? 'guest';
user.addEventListener('input', () => localStorage.setItem('user', user.value));

text.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

composer.addEventListener('submit', (event) => {
  event.preventDefault();
  if (!chat.room || !text.value.trim()) return;
  void chat.say(user.value, text.value);
  text.value = '';
});

void chat.run();
