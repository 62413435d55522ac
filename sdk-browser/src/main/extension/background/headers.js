/** @typedef {browser.webRequest.HttpHeaders} HeaderList */

/**
 * @param {HeaderList | undefined} headers
 * @param {string} name in lower case
 */
export function header(headers, name) {
  return headers?.find((line) => line.name.toLowerCase() === name)?.value;
}

/**
 * @param {HeaderList | undefined} headers
 * @param {Record<string, string | undefined>} changes undefined removes a field
 * @returns {HeaderList}
 */
export function withHeaders(headers = [], changes) {
  const changed = Object.keys(changes).map((name) => name.toLowerCase());
  const added = Object.entries(changes).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
  return [...headers.filter(({ name }) => !changed.includes(name.toLowerCase())), ...added];
}

/** @param {string} name in lower case, of a field whose lines Firefox joins with a newline */
export function isMultiline(name) {
  return ['set-cookie', 'www-authenticate', 'proxy-authenticate'].includes(name);
}

/**
 * @param {HeaderList | undefined} headers
 * @returns {[string, string][]} each line, with its name in lower case
 */
export function pairsOf(headers = []) {
  return headers.flatMap(({ name, value = '' }) =>
    value.split('\n').map((line) => /** @type {[string, string]} */ ([name.toLowerCase(), line])),
  );
}
