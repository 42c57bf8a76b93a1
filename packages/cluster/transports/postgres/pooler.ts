import { QuorateError } from '../../../core/index.js';
import { within } from '../../deadline.js';
import { connectBeside, type Client, type Pool } from './pool.js';

const ANSWER_MS = 3000;

/** Behind a pooler in transaction mode, LISTEN succeeds and then hears nothing, so it is tried out. */
export async function assertCanListen(pool: Pool, client: Client): Promise<void> {
  const { rows } = await client.query('SELECT pg_backend_pid()::text AS pid');
  if (Number(rows[0].pid) === client.processID) return;
  const probe = `quorate_${crypto.randomUUID().replaceAll('-', '')}`;
  const heard = new Promise<boolean>((resolve) =>
    client.on('notification', ({ channel }) => channel === probe && resolve(true)),
  );
  await client.query(`LISTEN ${probe}`);
  const other = new pool.Client(pool.options);
  other.on('error', () => {});
  try {
    await connectBeside(pool, other);
    await other.query(`NOTIFY ${probe}`);
  } finally {
    await other.end();
  }
  if (await within(ANSWER_MS, heard, () => false)) return;
  throw new QuorateError(
    'postgres: this pool leads to a pooler in transaction mode, such as PgBouncer, through which ' +
      'LISTEN hears nothing. Give it a pool that connects directly or in session mode.',
  );
}
