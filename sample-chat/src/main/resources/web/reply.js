import { Refusal, troubleOf } from './connection.js';
import { button, byId, element } from './dom.js';
import { messageRow, setState } from './view.js';

/** A message of this user's, as the page shows it until the server has it. */
export class Reply {
  /** @type {Set<Reply>} those that the gate holds */
  static #waiting = new Set();
  #text;
  #withdraw;
  #row;
  #choices = element('p', { class: 'choices' });

  /**
   * Offers a retry for each reply that the gate holds.
   *
   * @param {() => void} retry
   */
  static keepWaiting(retry) {
    const retryAll = () => {
      for (const reply of Reply.#waiting) reply.#hold();
      byId('text').focus();
      retry();
    };
    for (const reply of Reply.#waiting) {
      const choices = [button('Retry', retryAll), button('Edit', () => reply.#edit())];
      reply.#show('unavailable', 'Kept: what you saw was not attested', ...choices);
    }
  }

  /**
   * @param {{user: string, text: string, room: string}} message
   * @param {() => void} withdraw takes it out of the gate
   */
  constructor({ user, text, room }, withdraw) {
    this.#text = text;
    this.#withdraw = withdraw;
    this.#row = messageRow(user, text, element('small', {}, `to #${room}`));
    this.#row.append(this.#choices);
    byId('replies').append(this.#row);
    byId('scroller').scrollTop = 0;
    Reply.#waiting.add(this);
    this.#hold();
  }

  sending() {
    Reply.#waiting.delete(this);
    this.#show('waiting', 'Sending');
  }

  /** @param {Error} error */
  failed(error) {
    // Once a request has left, only the server's own 4xx shows that it lacks the message.
    const refused = error instanceof Refusal && error.status >= 400 && error.status < 500;
    const label = Reply.#waiting.delete(this) || refused ? 'Not sent' : 'Not confirmed';
    const choices = [button('Edit', () => this.#edit()), element('small', {}, error.message)];
    this.#show(troubleOf(error) === 'rejected' ? 'rejected' : 'unavailable', label, ...choices);
  }

  remove() {
    Reply.#waiting.delete(this);
    this.#row.remove();
  }

  #hold() {
    this.#show('waiting', 'Queued until what you saw is attested');
  }

  #edit() {
    const composer = /** @type {HTMLTextAreaElement} */ (byId('text'));
    composer.value = [composer.value, this.#text].filter(Boolean).join('\n');
    composer.focus();
    this.#withdraw();
    this.remove();
  }

  /**
   * @param {string} state
   * @param {string} label
   * @param {...Node} choices
   */
  #show(state, label, ...choices) {
    setState(this.#row, state, label);
    this.#choices.replaceChildren(...choices);
  }
}
