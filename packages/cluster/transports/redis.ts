import { messageOf, QuorateError } from '../../core/index.js';
import { commandsOf, type RedisClient, type Subscriber } from './redis/clients.js';
import { tokenOf } from './token.js';
import type { Inbox, Register, Transport } from './transport.js';

export type { RedisClient };

const CLOSED = 'The Redis client has closed.';

const NOW = `local time = redis.call('TIME')
local now = time[1] .. string.format('%03d', time[2] / 1000)`;
const READ = `return redis.call('HGET', KEYS[1], 'value')`;
const CLOCK = `${NOW}
return now .. ' ' .. (redis.call('HGET', KEYS[1], 'writtenAt') or '')`;
/** The first id is new after each restart, and the second after each failover. */
const IDENTITY = `local function field(section, name)
  return string.match(redis.call('INFO', section), name .. ':(%w+)') or ''
end
return field('server', 'run_id') .. field('replication', 'master_replid')`;
/** Without a second argument, it expects no key. */
const COMPARE_AND_SET = `local value = redis.call('HGET', KEYS[1], 'value')
if value ~= (ARGV[2] or false) then return value end
${NOW}
redis.call('HSET', KEYS[1], 'value', ARGV[1], 'writtenAt', now)
return ARGV[1]`;

function explain(cause: unknown): never {
  if (!/NOPERM|can't (run|access)|ACL failure/.test(messageOf(cause))) throw cause;
  const needed =
    '~quorate:* &quorate:* +eval +hget +hset +time +info +publish +subscribe +unsubscribe';
  throw new QuorateError(`The Redis user needs ${needed}. ${messageOf(cause)}`, { cause });
}

/**
 * Joins processes on any machines through a Redis client that you open and close. Frames go over
 * Pub/Sub, for which it opens one more connection. The register is the key `quorate:NAME`.
 */
export function redis(client: RedisClient, name: string): Transport {
  const commands = commandsOf(client);
  if (typeof name !== 'string') {
    throw new QuorateError(`redis needs a name, as in redis(client, 'jobs').`);
  }
  const key = `quorate:${tokenOf(name)}`;
  const run = (script: string, ...values: string[]): Promise<string | undefined> =>
    commands.run(script, key, values).then(
      (answer) => answer?.toString(),
      (error: unknown) => {
        if (commands.isClosed()) endAll(CLOSED);
        return explain(error);
      },
    );
  const register: Register = {
    read: () => run(READ),
    compareAndSet: (expected, next) =>
      run(COMPARE_AND_SET, next, ...(expected === undefined ? [] : [expected])),
    async clock() {
      const [now, writtenAt] = (await run(CLOCK))!.split(' ');
      return { now: Number(now), writtenAt: writtenAt ? Number(writtenAt) : undefined };
    },
    async identity() {
      const identity = await run(IDENTITY);
      if (identity) return identity;
      throw new QuorateError(
        'This server gives no run_id in INFO, so a failover could not be noticed. ' +
          'Use another, or give join a list of members.',
      );
    },
  };

  const channels = new Map<string, { inboxes: Set<Inbox>; subscribed: Promise<unknown> }>();
  let subscriber: Subscriber | undefined;

  const everyInbox = (): Inbox[] => [...channels.values()].flatMap(({ inboxes }) => [...inboxes]);

  function endAll(reason: string): void {
    for (const inbox of everyInbox()) inbox.end?.(new QuorateError(reason));
  }

  function subscribe(channel: string, inbox: Inbox): Promise<unknown> {
    subscriber ??= commands.openSubscriber({
      receive: (to, frame) => channels.get(to)?.inboxes.forEach((each) => each.receive(frame)),
      fail: (error) => everyInbox().forEach((each) => each.fail(error)),
      end: () => endAll('The connection that subscribes to Redis has given up reconnecting.'),
    });
    if (!channels.has(channel)) {
      channels.set(channel, { inboxes: new Set(), subscribed: subscriber.subscribe(channel) });
    }
    channels.get(channel)!.inboxes.add(inbox);
    return channels.get(channel)!.subscribed;
  }

  async function unsubscribe(channel: string, inbox: Inbox): Promise<void> {
    const inboxes = channels.get(channel)?.inboxes;
    if (!inboxes?.delete(inbox) || inboxes.size > 0) return;
    channels.delete(channel);
    const own = subscriber!;
    // If this fails, the connection is gone, and its subscription with it.
    if (channels.size > 0) return void own.unsubscribe(channel).catch(() => {});
    subscriber = undefined;
    await own.close();
  }

  return {
    async connect(id, inbox) {
      // Channels ignore the database and the prefix, by which users keep their keys apart.
      const { database, keyPrefix } = await commands.keyspace();
      const scope = database || keyPrefix ? `${key}:${database}:${tokenOf(keyPrefix)}` : key;
      const channelOf = (each: string): string => `${scope}:${tokenOf(each)}`;
      const channel = channelOf(id);
      try {
        await subscribe(channel, inbox);
      } catch (error) {
        await unsubscribe(channel, inbox);
        explain(error);
      }
      const fail = (error: unknown): void => inbox.fail(error);
      let lastSent: Promise<unknown> | undefined;
      return {
        register,
        send(to, frame) {
          if (commands.isClosed()) return endAll(CLOSED);
          if (commands.isReconnecting()) return;
          lastSent = commands.publish(channelOf(to), frame).catch(fail);
        },
        close: async () => void (await Promise.all([unsubscribe(channel, inbox), lastSent])),
      };
    },
  };
}
