/** The little that the transport needs of `pg`, which it does not import. */
import { QuorateError } from '../../../core/index.js';

/** A `Pool` of `pg`. */
export interface PostgresPool {
  readonly totalCount: number;
  connect(): Promise<unknown>;
}

/** A `Client` of `pg`, or a client from a pool. Every column that is asked for is text. */
export interface PostgresClient {
  query(text: string, values?: unknown[]): Promise<{ rows: Record<string, string>[] }>;
}

export interface Client extends PostgresClient {
  /** The process that the server, or a pooler in front of it, has named. */
  readonly processID: number;
  connect(): Promise<unknown>;
  end(): Promise<void>;
  on(event: 'error', listener: (error: unknown) => void): unknown;
  on(
    event: 'notification',
    listener: (message: { channel: string; payload: string }) => void,
  ): unknown;
}

export interface Pool extends PostgresPool {
  readonly ending: boolean;
  readonly options: { onConnect?(client: Client): unknown };
  readonly Client: new (options: object) => Client;
  emit(event: 'connect', client: Client): unknown;
}

export const ERROR_CODES = {
  noTransaction: '25P01',
  noPrivilege: '42501',
  noSchema: '3F000',
  noTable: '42P01',
  notNull: '23502',
};

export const codeOf = (error: unknown): unknown => (error as { code?: unknown }).code;

export function poolOf(pool: PostgresPool): Pool {
  if (typeof (pool as Pool | undefined)?.Client === 'function') return pool as Pool;
  throw new QuorateError(`postgres needs a Pool of pg, as in postgres(new Pool(), 'jobs').`);
}

/**
 * Opens a connection as the pool does, but outside it. An application that uses up its pool must not
 * keep its node from renewing a lease.
 */
export async function connectBeside(pool: Pool, client: Client): Promise<void> {
  await client.connect();
  // These often set the role or the search path.
  await pool.options.onConnect?.(client);
  pool.emit('connect', client);
}
