import { createHash } from 'node:crypto';
import { messageOf, QuorateError } from '../../../core/index.js';
import { tokenOf } from '../token.js';
import { codeOf, ERROR_CODES } from './pool.js';

const COLUMNS = {
  quorate_registers: 'name text PRIMARY KEY, value text NOT NULL, written_at timestamptz NOT NULL',
  quorate_fences: 'name text PRIMARY KEY, token bigint NOT NULL, exclusive_token bigint NOT NULL',
};
type Table = keyof typeof COLUMNS;

/** Any number will do that no application takes for an advisory lock of its own. */
const CREATION_LOCK = '31935552488830053';
const KEY_LENGTH_MAX = 200;

const creationOf = (table: Table): string =>
  `CREATE TABLE IF NOT EXISTS ${table} (${COLUMNS[table]});`;

/** It needs no privilege if the table is there. Two that create it at once would collide. */
export const ensureTable = (table: Table): string => `DO $$ BEGIN
  IF to_regclass('${table}') IS NULL THEN
    PERFORM pg_advisory_xact_lock(${CREATION_LOCK});
    ${creationOf(table)}
  END IF;
END $$`;

export const isDenied = (error: unknown): boolean =>
  codeOf(error) === ERROR_CODES.noPrivilege || codeOf(error) === ERROR_CODES.noSchema;

/** Adds what an administrator must do to an error about privileges. */
export function explain(cause: unknown): unknown {
  if (!isDenied(cause)) return cause;
  const tables = Object.keys(COLUMNS) as Table[];
  return new QuorateError(
    `Postgres: ${messageOf(cause)}. Have an owner of the schema run:\n` +
      `${tables.map(creationOf).join('\n')}\n` +
      `GRANT SELECT, INSERT, UPDATE ON ${tables.join(', ')} TO your_role;`,
    { cause },
  );
}

export const hashOf = (...texts: string[]): string =>
  createHash('sha256').update(JSON.stringify(texts)).digest('hex').slice(0, 40);

/** Any text as a key. A column takes no NUL, and an index no long text. */
export function keyOf(name: string): string {
  const token = tokenOf(name);
  return token.length <= KEY_LENGTH_MAX ? token : `#${hashOf(name)}`;
}
