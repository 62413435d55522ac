import { troubleOf } from './connection.js';
import { button, byId, element } from './dom.js';
import { Reader } from './reader.js';
import * as view from './view.js';

/** @import { Member } from './chat.js' */
/** @import { Connection } from './connection.js' */
/** @import { Entry } from './reader.js' */

const MAX_ROWS = 1000;

/** The open room's history on the page. Wherever entries are left out, a button fetches them. */
export class History {
  /** The id of the newest entry that is shown. */
  newest = 0;
  #connection;
  #room;
  #home;
  #reader;
  #signal;
  #onStored;

  /**
   * @param {Connection} connection
   * @param {string} room
   * @param {Member[]} members this server first
   * @param {AbortSignal} signal ends all reading
   * @param {(id: string) => void} onStored called with the id of each reply that the history holds
   */
  constructor(connection, room, members, signal, onStored) {
    this.#connection = connection;
    this.#room = room;
    this.#home = members[0].name;
    this.#reader = new Reader(room, members);
    this.#signal = signal;
    this.#onStored = onStored;
  }

  /** Adds what is new. Calls must not overlap. */
  async catchUp() {
    const list = byId('messages');
    const entries = await this.#show({ after: this.newest }, (rows) => list.append(...rows));
    this.newest = entries.at(-1)?.id ?? this.newest;

    // A user who has scrolled up may be reading the oldest rows.
    if (list.childElementCount <= MAX_ROWS || byId('scroller').scrollTop < 0) return;
    const rows = /** @type {HTMLElement[]} */ ([...list.children]);
    const cut = rows.findIndex((row, position) => position >= rows.length - MAX_ROWS && row.dataset.entry);
    rows.slice(0, cut).forEach((row) => row.remove());
    list.prepend(this.#gap({ after: 0, before: Number(rows[cut].dataset.entry) }));
  }

  /**
   * Shows the newest entries between two ids, as signed, and marks them once their response is attested.
   *
   * @param {{after: number, before?: number}} range
   * @param {(rows: HTMLElement[]) => void} place
   * @returns {Promise<Entry[]>}
   */
  async #show({ after, before }, place) {
    const url = `/api/rooms/${this.#room}?after=${after}${before ? `&before=${before}` : ''}`;
    const { body, attested } = await this.#connection.ask(url, { signal: this.#signal });
    /** @type {Entry[]} */
    const entries = body.entries;
    const lines = await this.#reader.read(entries);
    this.#signal.throwIfAborted();

    const rows = lines.map((line, position) => view.row(line, entries[position].id, this.#home));
    view.mark(rows, 'signed');
    attested.then(
      () => view.mark(rows, 'attested'),
      (error) => view.mark(rows, troubleOf(error)),
    );
    place(body.truncated ? [this.#gap({ after, before: entries[0].id }), ...rows] : rows);
    for (const { post } of entries) if (post) this.#onStored(post);
    view.showChecks(this.#reader.messages, this.#reader.signatureChecks);
    return entries;
  }

  /** @param {{after: number, before: number}} range */
  #gap(range) {
    const more = button('Show earlier messages', async () => {
      more.disabled = true;
      byId('scroller').focus({ preventScroll: true });
      try {
        await this.#show(range, (rows) => gap.replaceWith(...rows));
      } catch {
        more.replaceChildren('Could not fetch earlier messages. Try again');
        more.disabled = false;
      }
    });
    const gap = element('li', { class: 'gap' }, more);
    return gap;
  }
}
