import { QuorateError } from '../../core/index.js';
import { poolOf, type PostgresClient, type PostgresPool } from './postgres/pool.js';
import { rowRegister } from './postgres/register.js';
import { Session } from './postgres/session.js';
import { hashOf } from './postgres/tables.js';
import type { Transport } from './transport.js';

export { fence } from './postgres/fence.js';
export type { PostgresClient, PostgresPool };

const sessions = new WeakMap<PostgresPool, Session>();

/**
 * Joins processes on any machines through a `pg` pool that you open and close. It opens one more
 * connection with the pool's settings. Frames go by NOTIFY, and the register is a row of the table
 * `quorate_registers`.
 */
export function postgres(pool: PostgresPool, name: string): Transport {
  const session = sessions.get(pool) ?? new Session(poolOf(pool));
  if (typeof name !== 'string') {
    throw new QuorateError(`postgres needs a name, as in postgres(pool, 'jobs').`);
  }
  sessions.set(pool, session);
  const register = rowRegister(session, name);
  // Channels ignore the search path, by which users keep their tables apart.
  const channelOf = (schema: string, id: string): string => `quorate_${hashOf(schema, name, id)}`;
  return {
    async connect(id, inbox) {
      const schema = await session.listen((each) => channelOf(each, id), inbox);
      return {
        register,
        send: (to, frame) => session.notify(channelOf(schema, to), frame),
        close: () => session.unlisten(channelOf(schema, id), inbox),
      };
    },
  };
}
