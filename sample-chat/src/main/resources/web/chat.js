import { Connection, troubleOf } from './connection.js';
import { History } from './history.js';
import * as status from './status.js';
import * as view from './view.js';

/** @typedef {{name: string, url: string, key: string}} Member */
/** @typedef {{name: string, topic: string, latest: number, unverified: number}} Room */

const FIRST_ROOM = 'lobby';
const RECONNECT_MILLIS = 1500;

/** Keeps the page level with the server. One loop reads all that is new, so responses cannot overtake each other. */
export class Chat {
  connection = new Connection();
  /** True from a failure until the server is attested again. */
  failed = false;
  /** @type {Room[]} */
  #rooms = [];
  #turn = new AbortController();
  #onStored;

  /** @param {(id: string) => void} onStored called with the id of each reply that the open room shows */
  constructor(onStored) {
    this.#onStored = onStored;
  }

  /** The room that the user chose. The address alone says which, so it never waits for the server. */
  get room() {
    const chosen = location.hash.slice(1);
    const exists = this.#rooms.length > 0 ? this.#rooms.some(({ name }) => name === chosen) : /^\w+$/.test(chosen);
    return exists ? chosen : FIRST_ROOM;
  }

  async run() {
    this.connection.observers.push({
      verdict: (verdict) => this.failed || status.showVerdict(verdict),
      failure: (error) => this.#fail(error),
    });
    addEventListener('hashchange', () => {
      this.#turn.abort();
      view.enter(this.room, this.#rooms);
    });
    // A page that is left loses its stream, which is no outage.
    addEventListener('pagehide', () => this.#turn.abort());
    view.enter(this.room, this.#rooms);
    for (;;) {
      const { signal } = (this.#turn = new AbortController());
      try {
        await this.#follow(signal);
      } catch (error) {
        if (!signal.aborted) this.#fail(/** @type {Error} */ (error));
        if (troubleOf(error) === 'rejected' && (await this.connection.hasNewPolicy())) status.showNewPolicy();
        if (this.failed) await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLIS));
      }
    }
  }

  /**
   * Shows the chosen room, and then each change, until the room is left or something fails.
   *
   * @param {AbortSignal} signal
   */
  async #follow(signal) {
    // After a failure, SIGNED is not enough to trust the server again.
    const level = this.failed ? 'ATTESTED' : 'SIGNED';
    const { body: server } = await this.connection.ask('/api/server', { signal, level });
    signal.throwIfAborted();
    this.#rooms = server.rooms;
    const { room } = this;
    view.enter(room, this.#rooms);
    view.showServers(room, server.self, server.peers);
    if (this.failed) this.#recover();

    const history = new History(this.connection, room, [server.self, ...server.peers], signal, this.#onStored);
    for await (const rooms of this.connection.events('/api/changes', signal)) {
      this.#rooms = rooms;
      view.showRooms(rooms, this.room);
      const open = this.#rooms.find(({ name }) => name === room);
      if (open && (open.latest > history.newest || open.unverified > 0)) await history.catchUp();
    }
  }

  /** @param {Error} error */
  #fail(error) {
    this.failed = true;
    this.#turn.abort();
    status.showFailure(error);
  }

  /** The page has been emptied, so the connection may forget what it showed. */
  #recover() {
    this.failed = false;
    this.connection.reset();
    status.showRecovery();
  }
}
