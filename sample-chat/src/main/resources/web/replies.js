import { Refusal, troubleOf } from './connection.js';
import { button, byId, element } from './dom.js';
import { messageRow, setState } from './view.js';

/** @import { Connection } from './connection.js' */

/** @typedef {{room: string, user: string, text: string}} Message */

/**
 * The server stores each `id` once, so a retry is safe even when the reply `mayBeStored` already.
 *
 * @typedef {Message & {id: string, written: number, mayBeStored: boolean}} Reply
 */

const KEY = 'reply/';

/** This user's messages, each on the page and in `localStorage` until the server has it or the user gives it up. */
export class Replies {
  #connection;
  #onEdit;
  /** @type {Map<string, HTMLElement>} by id */
  #rows = new Map();

  /**
   * @param {Connection} connection
   * @param {(message: Message) => void} onEdit takes a reply back into the composer
   */
  constructor(connection, onEdit) {
    this.#connection = connection;
    this.#onEdit = onEdit;
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith(KEY))
      .map(([, json]) => JSON.parse(json))
      .sort((one, other) => one.written - other.written)
      .forEach((reply) => this.#offer(this.#add(reply), 'From an earlier visit.'));
    addEventListener('storage', ({ key, newValue }) => {
      if (key?.startsWith(KEY) && newValue === null) this.forget(key.slice(KEY.length)); // Another tab has done so.
    });
  }

  /**
   * Sends a message once all that the user has seen is attested.
   *
   * @param {Message} message
   */
  send(message) {
    void this.#deliver(this.#add(newReply(message)));
  }

  /** @param {Message} message */
  setAside(message) {
    this.#offer(this.#add(newReply(message)), 'Your draft.');
  }

  /** @param {string} id */
  forget(id) {
    localStorage.removeItem(KEY + id);
    this.#rows.get(id)?.remove();
    this.#rows.delete(id);
  }

  /** @param {Reply} reply */
  #add(reply) {
    this.#save(reply);
    const row = messageRow(reply.user, reply.text, element('small', {}, `to #${reply.room}`));
    row.append(element('p', { class: 'choices' }));
    this.#rows.set(reply.id, row);
    byId('replies').append(row);
    byId('scroller').scrollTop = 0;
    return reply;
  }

  /** @param {Reply} reply */
  #save(reply) {
    localStorage.setItem(KEY + reply.id, JSON.stringify(reply));
  }

  /** @param {Reply} reply */
  async #deliver(reply) {
    const { id, room, user, text, mayBeStored } = reply;
    this.#show(reply, 'waiting', 'Queued until what you saw is attested');
    try {
      await this.#connection.write(`/api/rooms/${room}`, { id, user, text }, () => {
        this.#save(Object.assign(reply, { mayBeStored: true }));
        this.#show(reply, 'waiting', 'Sending');
      });
      this.forget(id);
    } catch (error) {
      if (!this.#rows.has(id)) return; // Only the answer was lost: the room shows the message.
      // Once a request has left, only the server's own 4xx shows that it stored nothing.
      const refused = error instanceof Refusal && error.status < 500;
      if (refused) this.#save(Object.assign(reply, { mayBeStored }));
      const reason = `${new Date().toLocaleTimeString()}: ${/** @type {Error} */ (error).message}`;
      this.#offer(reply, reason, refused || troubleOf(error) === 'rejected');
    }
  }

  /**
   * Leaves a reply to the user. One that may be stored has no Edit, which could post it a second time.
   *
   * @param {Reply} reply
   * @param {string} reason
   */
  #offer(reply, reason, isRefused = false) {
    const choice = (/** @type {string} */ label, /** @type {() => unknown} */ action) =>
      button(label, () => {
        byId('text').focus();
        action();
      });
    const edit = () => {
      this.#onEdit(reply);
      this.forget(reply.id);
    };
    this.#show(
      reply,
      isRefused ? 'rejected' : 'unavailable',
      reply.mayBeStored ? 'Not confirmed' : isRefused ? 'Not sent' : 'Kept',
      choice('Retry', () => this.#deliver(reply)),
      ...(reply.mayBeStored ? [] : [choice('Edit', edit)]),
      choice('Discard', () => this.forget(reply.id)),
      element('small', {}, reason),
    );
  }

  /**
   * @param {Reply} reply
   * @param {string} state
   * @param {string} label
   * @param {...Node} choices
   */
  #show({ id }, state, label, ...choices) {
    const row = this.#rows.get(id);
    if (!row) return;
    setState(row, state, label);
    row.querySelector('.choices')?.replaceChildren(...choices);
  }
}

/** @param {Message} message */
function newReply(message) {
  return { ...message, id: crypto.randomUUID(), written: Date.now(), mayBeStored: false };
}
