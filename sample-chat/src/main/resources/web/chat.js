import { Connection, troubleOf } from './connection.js';
import { Reader } from './reader.js';
import { Reply } from './reply.js';
import * as status from './status.js';
import * as view from './view.js';

/** @typedef {{name: string, url: string, key: string}} Member */
/** @typedef {{name: string, topic: string, latest: number, unverified: number}} Room */

const RECONNECT_MILLIS = 1500;

/** Keeps the page level with the server. One loop does all the reading, so responses cannot overtake each other. */
export class Chat {
  connection = new Connection(() => this.#keepReplies());
  /** @type {Room[]} */
  rooms = [];
  room = '';
  #turn = new AbortController();
  #failed = false;

  async run() {
    this.connection.observers.push({
      verdict: (verdict) => this.#failed || status.showVerdict(verdict),
      failure: (error) => this.#fail(error),
    });
    addEventListener('hashchange', () => this.#turn.abort());
    for (;;) {
      const { signal } = (this.#turn = new AbortController());
      try {
        await this.#follow(signal);
      } catch (error) {
        if (!signal.aborted) this.#fail(/** @type {Error} */ (error));
        if (this.#failed) await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLIS));
      }
    }
  }

  /**
   * Sends a message once all that the user has seen is attested.
   *
   * @param {string} user
   * @param {string} text
   */
  async say(user, text) {
    const { room } = this;
    const withdrawal = new AbortController();
    const reply = new Reply({ user, text, room }, () => withdrawal.abort());
    const post = () => {
      reply.sending();
      return this.connection.ask(`/api/rooms/${room}`, { json: { user, text } });
    };
    try {
      await this.connection.gate.send(post, { signal: withdrawal.signal });
      reply.remove();
    } catch (error) {
      reply.failed(/** @type {Error} */ (error));
    }
  }

  /**
   * Shows the room that the address names, and then each change, until the room is left or something fails.
   *
   * @param {AbortSignal} signal
   */
  async #follow(signal) {
    // After a failure, SIGNED is not enough to trust the server again.
    const level = this.#failed ? 'ATTESTED' : 'SIGNED';
    const { body: server } = await this.connection.ask('/api/server', { signal, level });
    signal.throwIfAborted();
    this.rooms = server.rooms;
    const room = this.rooms.find(({ name }) => `#${name}` === location.hash) ?? this.rooms[0];
    this.room = room.name;
    view.enter(room, server.self, server.peers);
    if (this.#failed) this.#recover();

    const reader = new Reader(room.name, [server.self, ...server.peers]);
    let [version, shown] = [0, 0];
    for (;;) {
      const { body: overview } = await this.connection.ask(`/api/rooms?version=${version}`, { signal });
      ({ version, rooms: this.rooms } = overview);
      view.showRooms(this.rooms, room.name);
      if (!this.rooms.some((now) => now.name === room.name && (now.latest > shown || now.unverified > 0))) continue;

      const { body, attested } = await this.connection.ask(`/api/rooms/${room.name}?after=${shown}`, { signal });
      const lines = await reader.read(body.entries);
      if (body.truncated) lines.unshift({ note: 'Earlier messages are not shown' });
      signal.throwIfAborted();
      shown = body.entries.at(-1)?.id ?? shown;
      const mark = view.append(lines, server.self.name);
      attested.then(
        () => mark('attested'),
        (error) => mark(troubleOf(error)),
      );
      view.showChecks(reader.messages, reader.signatureChecks);
    }
  }

  /** @param {Error} error */
  #fail(error) {
    this.#failed = true;
    this.#turn.abort();
    status.showFailure(error);
  }

  /** The page has been emptied, so the gate may forget what it showed. Waiting replies stay until the user decides. */
  #recover() {
    this.#failed = false;
    this.connection.gate.reset();
    this.#keepReplies();
    status.showRecovery();
  }

  #keepReplies() {
    Reply.keepWaiting(() => this.connection.gate.retry());
  }
}
