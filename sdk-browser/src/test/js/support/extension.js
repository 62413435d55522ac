// Loads the extension's modules in Node, with the library at /lib/ as in the zip.

import { register } from 'node:module';

const MAIN = new URL('../../../main/', import.meta.url).href;
const AS_IN_THE_ZIP = `export const resolve = (name, context, next) =>
  next(name.startsWith('/lib/') ? ${JSON.stringify(`${MAIN}js/`)} + name.slice('/lib/'.length) : name, context);`;
register(`data:text/javascript,${encodeURIComponent(AS_IN_THE_ZIP)}`);

/** @param {string} path within the extension */
export function importExtension(path) {
  return import(`${MAIN}extension/${path}`);
}
