/** A key of the JetStream key-value bucket `quorate`. */
import {
  DiscardPolicy,
  jetstream,
  JetStreamApiCodes,
  StorageType,
  type StreamInfo,
} from '@nats-io/jetstream';
import { Kvm, type KV } from '@nats-io/kv';
import type { NatsConnection } from '@nats-io/nats-core';
import { QuorateError } from '../../../core/index.js';
import type { Register } from '../transport.js';

const BUCKET = 'quorate';
/** Earlier servers let several rival writes to a replicated stream succeed. */
const REPLICATED_VERSION_MIN = '2.10.19';
/** A replicated stream gives the second while a rival write is under way. */
const CONFLICTS: unknown[] = [JetStreamApiCodes.StreamWrongLastSequence, 10164];

/** What `nats kv add quorate` would create. */
const STREAM_CONFIG = {
  name: `KV_${BUCKET}`,
  subjects: [`$KV.${BUCKET}.>`],
  max_msgs_per_subject: 1,
  storage: StorageType.File,
  discard: DiscardPolicy.New,
  allow_rollup_hdrs: true,
  deny_delete: true,
};

const codeOf = (error: unknown): unknown => (error as { code?: unknown }).code;

async function openBucket(connection: NatsConnection): Promise<KV> {
  const client = jetstream(connection);
  const { streams } = await client.jetstreamManager(false);
  // `Kvm.create` would look first, and nats-server 2.9 crashes on a read of a stream that another
  // node is still creating. A request to create it waits, or is refused if the user has made it.
  await streams.add(STREAM_CONFIG).catch(async (refusal: Error) => {
    if (refusal.name === 'JetStreamNotEnabled') {
      throw new QuorateError(
        'An open group on NATS needs JetStream, which this server or account does not have. ' +
          'Start nats-server with --jetstream, or give join a list of members.',
        { cause: refusal },
      );
    }
    await streams.info(STREAM_CONFIG.name).catch(() => Promise.reject(refusal));
  });
  // A direct read may be answered by a replica that lags.
  return new Kvm(client).open(BUCKET, { allow_direct: false });
}

function assertAtomic({ config }: StreamInfo, version = '0'): void {
  const isOld = version.localeCompare(REPLICATED_VERSION_MIN, 'en', { numeric: true }) < 0;
  if (config.num_replicas === 1 || !isOld) return;
  throw new QuorateError(
    `The bucket "${BUCKET}" has ${config.num_replicas} replicas, and on nats-server ${version} ` +
      `that can elect two leaders. Upgrade every server to ${REPLICATED_VERSION_MIN} or later, ` +
      'give the bucket one replica, or give join a list of members.',
  );
}

export function jetStreamRegister(connection: NatsConnection, key: string): Register {
  let opened: { bucket: Promise<KV>; serverId: string | undefined } | undefined;

  /** Opens the bucket anew on another server and after a failure, since it may be gone. */
  async function withBucket<T>(work: (bucket: KV) => Promise<T>, mayRetry = true): Promise<T> {
    const serverId = connection.info?.server_id;
    if (!opened || opened.serverId !== serverId)
      opened = { bucket: openBucket(connection), serverId };
    try {
      return await work(await opened.bucket);
    } catch (error) {
      opened = undefined;
      if (!mayRetry || codeOf(error) !== JetStreamApiCodes.StreamNotFound) throw error;
      return withBucket(work, false);
    }
  }

  async function get(bucket: KV): Promise<{ value: string | undefined; revision: number }> {
    const entry = await bucket.get(key);
    const value = entry?.operation === 'PUT' ? entry.string() : undefined;
    return { value, revision: entry?.revision ?? 0 };
  }

  return {
    read: () => withBucket(async (bucket) => (await get(bucket)).value),
    compareAndSet: (expected, next) =>
      withBucket(async (bucket) => {
        for (;;) {
          const { value, revision } = await get(bucket);
          if (value !== expected) return value;
          try {
            await bucket.put(key, next, { previousSeq: revision });
            return next;
          } catch (error) {
            if (!CONFLICTS.includes(codeOf(error))) throw error;
          }
        }
      }),
    // The server tells its time only by stamping a message.
    clock: () =>
      withBucket(async (bucket) => {
        const last = await bucket.get(key);
        await bucket.put(`${key}.clock`, '');
        const { created } = (await bucket.get(`${key}.clock`))!;
        return { now: created.getTime(), writtenAt: last?.created.getTime() };
      }),
    identity: (written) =>
      withBucket(async (bucket) => {
        const { streamInfo } = await bucket.status();
        const { created, config, cluster } = streamInfo;
        const { version, server_id, server_name } = connection.info ?? {};
        assertAtomic(streamInfo, version);
        if (config.num_replicas > 1) return created;
        // A single server may restart from an old copy of its store. Only its own clients can tell.
        if ((cluster?.leader ?? server_name) === server_name) return `${created} ${server_id}`;
        return written?.startsWith(created) ? written : created;
      }),
  };
}
