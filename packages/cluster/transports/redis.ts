import { QuorateError } from '../../core/index.js';
import { commandsOf, type RedisClient, type Subscriber } from './redis/clients.js';
import { tokenOf } from './token.js';
import type { Inbox, Register, Transport } from './transport.js';

export type { RedisClient };

const NOW = `local time = redis.call('TIME')
local now = time[1] .. string.format('%03d', time[2] / 1000)`;
const READ = `return redis.call('HGET', KEYS[1], 'value')`;
const CLOCK = `${NOW}
return now .. ' ' .. (redis.call('HGET', KEYS[1], 'writtenAt') or '')`;
/** A user who may not call INFO gets 0. */
const UPTIME = `local info = redis.pcall('INFO', 'server')
return type(info) == 'string' and string.match(info, 'uptime_in_seconds:(%d+)') or '0'`;
/** Without a second argument, it expects no key. */
const COMPARE_AND_SET = `local value = redis.call('HGET', KEYS[1], 'value')
if value ~= (ARGV[2] or false) then return value end
${NOW}
redis.call('HSET', KEYS[1], 'value', ARGV[1], 'writtenAt', now)
return ARGV[1]`;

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
  const channelOf = (id: string): string => `${key}:${tokenOf(id)}`;
  const run = async (script: string, ...values: string[]): Promise<string | undefined> =>
    (await commands.run(script, key, values))?.toString();
  const register: Register = {
    read: () => run(READ),
    compareAndSet: (expected, next) =>
      run(COMPARE_AND_SET, next, ...(expected === undefined ? [] : [expected])),
    async clock() {
      const [now, writtenAt] = (await run(CLOCK))!.split(' ');
      return { now: Number(now), writtenAt: writtenAt ? Number(writtenAt) : undefined };
    },
    // Redis subtracts two times in whole seconds, which can overstate it by one.
    uptime: async () => 1000 * Math.max(0, Number(await run(UPTIME)) - 1),
  };

  const channels = new Map<string, { inboxes: Set<Inbox>; subscribed: Promise<unknown> }>();
  let subscriber: Subscriber | undefined;

  function subscribe(channel: string, inbox: Inbox): Promise<unknown> {
    subscriber ??= commands.openSubscriber(
      (to, frame) => channels.get(to)?.inboxes.forEach((each) => each.receive(frame)),
      (error) => channels.forEach(({ inboxes }) => inboxes.forEach((each) => each.fail(error))),
    );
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
      const channel = channelOf(id);
      try {
        await subscribe(channel, inbox);
      } catch (error) {
        await unsubscribe(channel, inbox);
        throw error;
      }
      const fail = (error: unknown): void => inbox.fail(error);
      let lastSent: Promise<unknown> | undefined;
      return {
        register,
        send(to, frame) {
          if (commands.isReconnecting()) return;
          lastSent = commands.publish(channelOf(to), frame).catch(fail);
        },
        close: async () => void (await Promise.all([unsubscribe(channel, inbox), lastSent])),
      };
    },
  };
}
