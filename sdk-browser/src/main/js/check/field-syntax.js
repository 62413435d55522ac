// RFC 9110's rules for names and values. A value has one character for each byte.

/**
 * @typedef {Iterable<readonly [string, string]> | object} HeaderSource `Headers`, pairs, or an object whose values are
 *   strings or arrays of them
 */

/** @typedef {Map<string, string[]>} Fields each field's lines, trimmed and with spaces for tabs, by lower-case name */

/**
 * @param {HeaderSource} headers
 * @returns {Fields}
 */
export function readFields(headers) {
  /** @type {Iterable<readonly [string, unknown]>} */
  const pairs =
    Symbol.iterator in headers ? /** @type {Iterable<[string, unknown]>} */ (headers) : Object.entries(headers);
  /** @type {Fields} */
  const fields = new Map();
  for (const [spelling, value] of pairs) {
    const name = lowerCase(spelling);
    for (const line of [value ?? []].flat()) {
      const lines = fields.get(name) ?? [];
      lines.push(trim(String(line)).replaceAll('\t', ' '));
      fields.set(name, lines);
    }
  }
  return fields;
}

/**
 * @param {Fields} fields
 * @returns {Map<string, string>}
 */
export function joinLines(fields) {
  return new Map([...fields].map(([name, lines]) => [name, lines.join(', ')]));
}

/** @param {string} text */
export function isName(text) {
  return /^[a-z0-9_.!#$%&'*+^`|~-]{1,255}$/.test(text);
}

/** @param {string} value */
export function isValue(value) {
  return !/[\0\r\n\u0100-\uffff]/.test(value);
}

/** @param {string} value */
export function partsOf(value) {
  return value.split(',').map(trim);
}

/**
 * String.trim would also take the byte 0xA0.
 *
 * @param {string} line
 */
function trim(line) {
  let end = line.length;
  while (line[end - 1] === ' ' || line[end - 1] === '\t') end--;
  return line.slice(0, end).replace(/^[ \t]+/, '');
}

/**
 * Only ASCII letters, so that no other byte changes.
 *
 * @param {string} text
 */
export function lowerCase(text) {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
