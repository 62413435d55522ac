/**
 * A map that forgets its least recently used entries.
 *
 * @template V
 */
export class Lru {
  /** @type {Map<string, V>} oldest first */
  #entries = new Map();
  #capacity;
  #weigh;

  /**
   * @param {number} capacity
   * @param {(value: V) => number} [weigh] a value's share of the capacity, 1 by default. With it, `set` takes time in
   *   proportion to the number of entries, and must be called again when a value has grown
   */
  constructor(capacity, weigh) {
    this.#capacity = capacity;
    this.#weigh = weigh;
  }

  /** @param {string} key */
  get(key) {
    const value = this.#entries.get(key);
    if (value !== undefined) this.#touch(key, value);
    return value;
  }

  /**
   * @param {string} key
   * @param {V} value stays even if it alone is past the capacity
   */
  set(key, value) {
    this.#touch(key, value);
    for (const oldest of this.#entries.keys()) {
      if (oldest === key || this.#weight() <= this.#capacity) break;
      this.#entries.delete(oldest);
    }
    return value;
  }

  /** @returns {V[]} oldest first */
  values() {
    return [...this.#entries.values()];
  }

  /**
   * @param {string} key
   * @param {V} value
   */
  #touch(key, value) {
    this.#entries.delete(key);
    this.#entries.set(key, value);
  }

  #weight() {
    const weigh = this.#weigh;
    return weigh ? this.values().reduce((sum, value) => sum + weigh(value), 0) : this.#entries.size;
  }
}
