import { MIB, fromBase64, toBytes } from './bytes.js';
import { fail, messageOf } from './errors.js';

const MAX_DEPTH = 16;
const MAX_TOKENS = 4_000_000;
/** For a stranger's document that is a few long strings. A tree of many small values takes 30 times their text. */
export const WRAPPER_TOKENS = 1000;

/** A value in a JSON document, read strictly. Errors are "malformed" and say where the value is. */
export class Json {
  #value;
  #where;

  /**
   * @param {unknown} value
   * @param {string} where
   */
  constructor(value, where) {
    this.#value = value;
    this.#where = where;
  }

  /**
   * @param {string | ArrayBuffer | Uint8Array} source UTF-8, with or without a byte order mark
   * @param {string} what names the document in errors
   * @param {number} maxBytes
   */
  static parse(source, what, maxBytes, maxTokens = MAX_TOKENS) {
    const bytes = toBytes(source);
    if (bytes.length > maxBytes) fail('malformed', `${what} is larger than ${maxBytes / MIB} MiB`);
    try {
      const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
      checkStructure(text, maxTokens);
      return new Json(JSON.parse(text), what);
    } catch (error) {
      return fail('malformed', `${what} is not valid JSON in UTF-8: ${messageOf(error)}`);
    }
  }

  /**
   * @param {string} problem
   * @returns {never}
   */
  refuse(problem) {
    return fail('malformed', `${this.#where} ${problem}`);
  }

  /**
   * Checks that this is one of our documents.
   *
   * @param {string} kind
   * @param {string[]} members those allowed besides `sporf` and `version`
   * @param {number} [version]
   */
  document(kind, members, version = 1) {
    this.get('sporf').oneOf(kind);
    if (this.get('version').#value !== version) this.refuse('has an unknown version');
    return this.only('sporf', 'version', ...members);
  }

  /** @param {...string} names */
  only(...names) {
    const unknown = Object.keys(this.#object()).find((name) => !names.includes(name));
    return unknown === undefined ? this : this.refuse(`has the unknown member "${unknown}"`);
  }

  /** @param {string} name */
  optional(name) {
    const object = this.#object();
    return Object.hasOwn(object, name) ? new Json(object[name], `${this.#where}.${name}`) : undefined;
  }

  /**
   * @param {string} name
   * @returns {Json}
   */
  get(name) {
    return this.optional(name) ?? this.refuse(`lacks "${name}"`);
  }

  /** @returns {[string, Json][]} */
  members() {
    const object = this.#object();
    return Object.keys(object).map((name) => [name, new Json(object[name], `${this.#where}.${name}`)]);
  }

  items(min = 0, max = Infinity) {
    const value = this.#value;
    if (!Array.isArray(value)) return this.refuse('must be an array');
    if (value.length < min) this.refuse('must not be empty');
    if (value.length > max) this.refuse(`has more than ${max} items`);
    return value.map((item, i) => new Json(item, `${this.#where}[${i}]`));
  }

  string() {
    return typeof this.#value === 'string' ? this.#value : this.refuse('must be a string');
  }

  boolean() {
    return typeof this.#value === 'boolean' ? this.#value : this.refuse('must be true or false');
  }

  /**
   * @param {number} min
   * @param {number} max
   */
  integer(min, max) {
    const value = this.#value;
    return typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max
      ? value
      : this.refuse(`must be a whole number from ${min} to ${max}`);
  }

  /**
   * @template {string} T
   * @param {...T} choices
   * @returns {T}
   */
  oneOf(...choices) {
    return choices.find((choice) => choice === this.#value) ?? this.refuse(`must be "${choices.join('" or "')}"`);
  }

  base64() {
    return fromBase64(this.string(), this.#where);
  }

  /** @returns {number} milliseconds since 1970 */
  time() {
    const text = this.string();
    const time = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(text) ? Date.parse(text) : NaN;
    // Date.parse rolls 30 February over into March.
    const exists = !Number.isNaN(time) && new Date(time).toISOString() === text.replace('Z', '.000Z');
    return exists ? time : this.refuse('must be a UTC time such as 2027-03-01T00:00:00Z');
  }

  #object() {
    const value = this.#value;
    return typeof value === 'object' && value !== null && !Array.isArray(value)
      ? /** @type {Record<string, unknown>} */ (value)
      : this.refuse('must be an object');
  }
}

/**
 * Refuses what JSON.parse lets through: repeated members, fractions, deep nesting and too many tokens, which are
 * counted by the marks between them. Syntax is left to JSON.parse.
 *
 * @param {string} text
 * @param {number} maxTokens
 */
function checkStructure(text, maxTokens) {
  /** @type {Set<string>[]} the names met in each open object or array */
  const open = [];
  let stringStart = 0;
  let stringEnd = 0;
  let tokens = 0;
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (',:{}[]'.includes(character) && ++tokens > maxTokens) throw new SyntaxError(`it has over ${maxTokens} tokens`);
    if (character === '"') {
      stringStart = i;
      i = closingQuote(text, i);
      stringEnd = i + 1;
    } else if (character === ':' && open.length > 0) {
      const names = open[open.length - 1];
      const written = text.slice(stringStart + 1, stringEnd - 1);
      const name = written.includes('\\') ? JSON.parse(`"${written}"`) : written;
      if (names.has(name)) throw new SyntaxError(`the member "${name}" is repeated`);
      names.add(name);
    } else if (character === '{' || character === '[') {
      if (open.push(new Set()) > MAX_DEPTH) throw new SyntaxError('it is nested too deeply');
    } else if (character === '}' || character === ']') {
      open.pop();
    } else if ((character === '.' || character === 'e' || character === 'E') && /\d/.test(text[i - 1])) {
      throw new SyntaxError(`${text.slice(stringStart, Math.min(stringEnd, stringStart + 80))} is not a whole number`);
    }
  }
}

/**
 * @param {string} text
 * @param {number} opening
 */
function closingQuote(text, opening) {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
