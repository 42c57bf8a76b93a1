/** The little that the transport needs of `ioredis` and of `redis`, in one shape. */
import { QuorateError } from '../../../core/index.js';

interface Emitter {
  on(event: 'error', listener: (error: unknown) => void): unknown;
}

interface IoRedis extends Emitter {
  readonly status: string;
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
  readonly isReady: boolean;
  publish(channel: string, message: string): Promise<unknown>;
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  duplicate(): NodeRedis;
  connect(): Promise<unknown>;
  subscribe(channel: string, listener: (message: string) => void): Promise<unknown>;
  unsubscribe(channel: string): Promise<unknown>;
  disconnect(): Promise<unknown>;
}

/** A client of `ioredis` or of `redis`. */
export type RedisClient = { duplicate(): unknown } & ({ status: string } | { isOpen: boolean });

/** A connection of its own, since one that subscribes can do nothing else. */
export interface Subscriber {
  subscribe(channel: string): Promise<unknown>;
  unsubscribe(channel: string): Promise<unknown>;
  close(): unknown;
}

export interface Commands {
  /** While true, the client would queue commands without bound. */
  isReconnecting(): boolean;
  publish(channel: string, message: string): Promise<unknown>;
  run(script: string, key: string, values: string[]): Promise<unknown>;
  openSubscriber(
    receive: (channel: string, message: string) => void,
    fail: (error: unknown) => void,
  ): Subscriber;
}

const fromIoRedis = (client: IoRedis): Commands => ({
  isReconnecting: () => client.status === 'reconnecting',
  publish: (channel, message) => client.publish(channel, message),
  run: (script, key, values) => client.eval(script, 1, key, ...values),
  openSubscriber(receive, fail) {
    const own = client.duplicate();
    // The user's client may refuse commands until it is connected, and this one is not yet.
    Object.assign((own as { options?: object }).options ?? {}, { enableOfflineQueue: true });
    own.on('message', receive);
    own.on('error', fail);
    return {
      subscribe: (channel) => own.subscribe(channel),
      unsubscribe: (channel) => own.unsubscribe(channel),
      close: () => own.disconnect(),
    };
  },
});

const fromNodeRedis = (client: NodeRedis): Commands => ({
  isReconnecting: () => client.isOpen && !client.isReady,
  publish: (channel, message) => client.publish(channel, message),
  run: (script, key, values) => client.eval(script, { keys: [key], arguments: values }),
  openSubscriber(receive, fail) {
    if (!client.isOpen) {
      throw new QuorateError('The Redis client is closed. Call `await client.connect()` first.');
    }
    const own = client.duplicate();
    own.on('error', fail);
    const connected = own.connect();
    return {
      subscribe: (channel) =>
        connected.then(() => own.subscribe(channel, (message) => receive(channel, message))),
      unsubscribe: (channel) => own.unsubscribe(channel),
      close: () => own.isOpen && own.disconnect(),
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
