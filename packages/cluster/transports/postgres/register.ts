import type { Register } from '../transport.js';
import { codeOf, ERROR_CODES, type PostgresClient } from './pool.js';
import { ensureTable, explain, isDenied, keyOf } from './tables.js';

const millisecondsOf = (time: string): string => `floor(1000 * extract(epoch FROM ${time}))::text`;

const READ = 'SELECT value FROM quorate_registers WHERE name = $1';
const INSERT = `INSERT INTO quorate_registers VALUES ($1, $2, clock_timestamp())
  ON CONFLICT DO NOTHING RETURNING value`;
const UPDATE = `UPDATE quorate_registers SET value = $2, written_at = clock_timestamp()
  WHERE name = $1 AND value = $3 RETURNING value`;
const CLOCK = `SELECT ${millisecondsOf('clock_timestamp()')} AS now,
  (SELECT ${millisecondsOf('written_at')} FROM quorate_registers WHERE name = $1) AS written`;
/** A promoted replica or a restored disk has another start time, and a restored dump another file. */
const IDENTITY = `SELECT ${millisecondsOf('pg_postmaster_start_time()')} || ' ' ||
  pg_relation_filenode('quorate_registers') AS identity`;

/** A row of the table `quorate_registers`, which is created when it is missing. */
export function rowRegister(client: PostgresClient, name: string): Register {
  const key = keyOf(name);

  async function create(): Promise<void> {
    await client.query(ensureTable('quorate_registers'));
    // Or the first `fence` would create it, and hold off all others until its transaction ends.
    await client.query(ensureTable('quorate_fences')).catch((error: unknown) => {
      if (!isDenied(error)) throw error;
    });
  }

  async function rowOf(
    text: string,
    ...values: string[]
  ): Promise<Record<string, string> | undefined> {
    const query = (): ReturnType<PostgresClient['query']> => client.query(text, values);
    const { rows } = await query()
      .catch((error: unknown) => {
        if (codeOf(error) !== ERROR_CODES.noTable) throw error;
        return create().then(query);
      })
      .catch((error: unknown) => Promise.reject(explain(error)));
    return rows[0];
  }

  const read = async (): Promise<string | undefined> => (await rowOf(READ, key))?.value;
  return {
    read,
    async compareAndSet(expected, next) {
      const written = await (expected === undefined
        ? rowOf(INSERT, key, next)
        : rowOf(UPDATE, key, next, expected));
      return written ? next : read();
    },
    async clock() {
      const { now, written } = (await rowOf(CLOCK, key))!;
      return { now: Number(now), writtenAt: written ? Number(written) : undefined };
    },
    identity: async () => (await rowOf(IDENTITY))!.identity,
  };
}
