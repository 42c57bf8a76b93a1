import { QuorateError } from '../../../core/index.js';
import { LockLostError, type Lock } from '../../api/locks.js';
import { quote } from '../../problems.js';
import { codeOf, ERROR_CODES, type PostgresClient } from './pool.js';
import { ensureTable, explain, keyOf } from './tables.js';

/** A savepoint is refused outside a transaction, where a fence would protect nothing. */
const PREPARE = `SAVEPOINT quorate; RELEASE quorate; ${ensureTable('quorate_fences')}`;

/**
 * The row stays locked until the transaction ends. A stale token makes a NULL, which the column
 * refuses, so the transaction cannot commit even if the caller swallows the error.
 */
const PASS = `INSERT INTO quorate_fences AS passed VALUES ($1, $2, $3)
  ON CONFLICT (name) DO UPDATE SET
    token = CASE WHEN $2 >= CASE WHEN $4 THEN passed.exclusive_token ELSE passed.token END
      THEN greatest(passed.token, $2) END,
    exclusive_token = greatest(passed.exclusive_token, $3)`;

/**
 * Makes the open transaction of `client` refuse a stale holder. It rejects with `LockLostError` if a
 * higher token of the lock's name has passed, and otherwise holds the fences of rivals off until the
 * transaction ends. Call it before the transaction's first read.
 *
 * @example
 * await client.query('BEGIN');
 * await fence(client, lock);
 */
export async function fence(
  client: PostgresClient,
  lock: Pick<Lock, 'name' | 'token'> & Partial<Pick<Lock, 'mode'>>,
): Promise<void> {
  const { name, token, mode } = lock ?? {};
  const isLock = typeof name === 'string' && Number.isSafeInteger(token);
  if (typeof client?.query !== 'function' || 'totalCount' in client || !isLock) {
    throw new QuorateError(
      'fence takes one client, not a pool, and a lock with its name and token.',
    );
  }
  // Readers that hold a lock together do not overtake each other.
  const isShared = mode === 'shared';
  try {
    await client.query(PREPARE);
    await client.query(PASS, [keyOf(name), token, isShared ? 0 : token, isShared]);
  } catch (cause) {
    if (codeOf(cause) === ERROR_CODES.noTransaction) {
      throw new QuorateError('fence protects only a transaction. Call it after BEGIN.', { cause });
    }
    if (codeOf(cause) !== ERROR_CODES.notNull) throw explain(cause);
    throw new LockLostError(`The lock ${quote(name)} has passed to a higher token than ${token}.`);
  }
}
