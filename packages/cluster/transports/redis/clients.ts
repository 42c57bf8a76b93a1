/** The little that the transport needs of `ioredis` and of `redis`, in one shape. */
import { QuorateError } from '../../../core/index.js';

interface Emitter {
  on(event: 'error', listener: (error: unknown) => void): unknown;
}

interface IoRedis extends Emitter {
  readonly status: string;
  readonly options: { db?: number; keyPrefix?: string; redisOptions?: { keyPrefix?: string } };
  /** Has the database that `select` has chosen since. */
  readonly condition?: { select?: number } | null;
  publish(channel: string, message: string): Promise<unknown>;
  eval(script: string, keyCount: number, ...rest: string[]): Promise<unknown>;
  duplicate(): IoRedis;
  subscribe(channel: string): Promise<unknown>;
  unsubscribe(channel: string): Promise<unknown>;
  on(event: string, listener: (channel: string, message: string) => void): unknown;
  disconnect(): void;
}

interface NodeRedis extends Emitter {
  readonly isOpen: boolean;
  /** A cluster's client has none before version 6. */
  readonly isReady?: boolean;
  readonly options?: { database?: number; keyPrefix?: string };
  /** The only place where a client of a cluster or of sentinels shows its prefix. */
  readonly _keyPrefix?: string;
  clientInfo?(): Promise<{ db: number }>;
  publish(channel: string, message: string): Promise<unknown>;
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  duplicate(): NodeRedis;
  connect(): Promise<unknown>;
  subscribe(channel: string, listener: (message: string) => void): Promise<unknown>;
  unsubscribe(channel: string): Promise<unknown>;
  /** Version 4 has only the first, and a sentinel's client only the second. */
  disconnect?(): Promise<unknown>;
  destroy?(): unknown;
}

/** A client of `ioredis` or of `redis`. */
export type RedisClient = { duplicate(): unknown } & ({ status: string } | { isOpen: boolean });

/** A connection of its own, since one that subscribes can do nothing else. */
export interface Subscriber {
  subscribe(channel: string): Promise<unknown>;
  unsubscribe(channel: string): Promise<unknown>;
  close(): unknown;
}

interface SubscriberListener {
  receive(channel: string, message: string): void;
  fail(error: unknown): void;
  /** The connection will not come back. */
  end(): void;
}

export interface Commands {
  /** While true, the client would queue commands without bound. */
  isReconnecting(): boolean;
  isClosed(): boolean;
  keyspace(): Promise<{ database: number; keyPrefix: string }>;
  publish(channel: string, message: string): Promise<unknown>;
  run(script: string, key: string, values: string[]): Promise<unknown>;
  openSubscriber(listener: SubscriberListener): Subscriber;
}

const fromIoRedis = (client: IoRedis): Commands => ({
  isReconnecting: () => client.status === 'reconnecting',
  isClosed: () => client.status === 'end',
  async keyspace() {
    const { db, redisOptions, keyPrefix = redisOptions?.keyPrefix } = client.options;
    return { database: Number(client.condition?.select ?? db ?? 0), keyPrefix: keyPrefix ?? '' };
  },
  publish: (channel, message) => client.publish(channel, message),
  run: (script, key, values) => client.eval(script, 1, key, ...values),
  openSubscriber({ receive, fail, end }) {
    const own = client.duplicate();
    // The user's settings may refuse commands until it is connected, or leave it deaf after an outage.
    Object.assign(own.options, { enableOfflineQueue: true, autoResubscribe: true });
    let isClosing = false;
    own.on('message', receive);
    own.on('error', fail);
    own.on('end', () => isClosing || end());
    return {
      subscribe: (channel) => own.subscribe(channel),
      unsubscribe: (channel) => own.unsubscribe(channel),
      close() {
        isClosing = true;
        own.disconnect();
      },
    };
  },
});

const fromNodeRedis = (client: NodeRedis): Commands => ({
  isReconnecting: () => client.isOpen && client.isReady === false,
  isClosed: () => !client.isOpen,
  async keyspace() {
    if (!client.isOpen) {
      throw new QuorateError('The Redis client is closed. Call `await client.connect()` first.');
    }
    const { database = 0, keyPrefix = client._keyPrefix ?? '' } = client.options ?? {};
    // Only the server tells what `select` has chosen since, and only to a user who may ask.
    const info = await client.clientInfo?.().catch(() => undefined);
    return { database: Number(info?.db ?? database), keyPrefix: String(keyPrefix) };
  },
  publish: (channel, message) => client.publish(channel, message),
  run: (script, key, values) => client.eval(script, { keys: [key], arguments: values }),
  openSubscriber({ receive, fail, end }) {
    const own = client.duplicate();
    let isClosing = false;
    own.on('error', (error) => {
      fail(error);
      // It decides whether to reconnect just after it has told of the error.
      setTimeout(() => isClosing || own.isOpen || end());
    });
    const connected = own.connect();
    return {
      subscribe: (channel) =>
        connected.then(() => own.subscribe(channel, (message) => receive(channel, message))),
      unsubscribe: (channel) => own.unsubscribe(channel),
      close() {
        isClosing = true;
        return own.isOpen && (own.destroy ? own.destroy() : own.disconnect!());
      },
    };
  },
});

export function commandsOf(client: RedisClient): Commands {
  if (typeof client?.duplicate !== 'function') {
    throw new QuorateError(
      `redis needs a client of ioredis or redis, as in redis(new Redis(), 'jobs').`,
    );
  }
  return 'isOpen' in client ? fromNodeRedis(client as NodeRedis) : fromIoRedis(client as IoRedis);
}
