import { hashChildren } from '../tree.js';

/** @import { Bytes } from '../bytes.js' */

/**
 * A growing RFC 9162 tree, as the roots of its perfect subtrees. It is immutable, and shares them with the tree that it
 * grew from. Hashes are promises, so that a chunk's delivery does not wait for them.
 */
export class Frontier {
  static EMPTY = new Frontier(undefined, Promise.resolve(new Uint8Array()), 0);

  /** @readonly @type {number} */
  size = 0;
  #left;
  #leaves;

  /**
   * @private
   * @param {Frontier | undefined} left the tree without its last subtree
   * @param {Promise<Bytes>} last that subtree's root
   * @param {number} leaves that subtree's
   */
  constructor(left, last, leaves) {
    this.#left = left;
    this.#leaves = leaves;
    /** @readonly */
    this.last = last;
    this.size = (left?.size ?? 0) + leaves;
  }

  /**
   * @param {Bytes | Promise<Bytes>} hash of a leaf, or of a perfect subtree
   * @param {number} [leaves] a power of two that divides `size`
   * @returns {Frontier}
   */
  append(hash, leaves = 1) {
    if (!this.#left || this.#leaves !== leaves) return new Frontier(this, Promise.resolve(hash), leaves);
    const parent = Promise.all([this.last, hash]).then(([left, right]) => hashChildren(left, right));
    return this.#left.append(parent, 2 * leaves);
  }

  /** @returns {Promise<Bytes[]>} from left to right */
  async subtrees() {
    return this.#left ? [...(await this.#left.subtrees()), await this.last] : [];
  }

  /** Of a tree that is not empty. */
  async root() {
    const [last, ...others] = (await this.subtrees()).reverse();
    let root = last;
    for (const left of others) root = await hashChildren(left, root);
    return root;
  }
}
