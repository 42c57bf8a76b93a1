/**
 * A key of the JetStream key-value bucket `quorate`. It takes only three requests of JetStream's
 * API, so users need no second client package.
 */
import { headers, type MsgHdrs, type NatsConnection } from '@nats-io/nats-core';
import { QuorateError } from '../../../core/index.js';
import type { Register } from '../transport.js';

const BUCKET = 'quorate';
const STREAM = `KV_${BUCKET}`;
const TIMEOUT_MS = 5000;
const ERRORS = { notEnabled: 10039, noMessage: 10037, noStream: 10059, wrongSequence: 10071 };

/** What `nats kv add quorate` would create. */
const STREAM_CONFIG = {
  name: STREAM,
  subjects: [`$KV.${BUCKET}.>`],
  max_msgs_per_subject: 1,
  storage: 'file',
  discard: 'new',
  allow_rollup_hdrs: true,
  deny_delete: true,
};

interface Answer {
  error?: { err_code: number; description: string };
  message?: { seq: number; time: string; data?: string };
}

const noJetStream = (cause?: unknown): QuorateError =>
  new QuorateError(
    'An open group on NATS needs JetStream, which this server or account does not have. ' +
      'Start nats-server with --jetstream, or give join a list of members.',
    { cause },
  );

const fromBase64 = (data: string): string =>
  new TextDecoder().decode(Uint8Array.from(atob(data), (char) => char.charCodeAt(0)));

export function jetStreamRegister(connection: NatsConnection, key: string): Register {
  const subject = `$KV.${BUCKET}.${key}`;

  async function request(
    to: string,
    body: string,
    expected: number[] | 'any',
    more?: MsgHdrs,
  ): Promise<Answer> {
    const options = { timeout: TIMEOUT_MS, ...(more && { headers: more }) };
    const reply = await connection.request(to, body, options).catch((cause) => {
      const isAbsent = cause?.isNoResponders?.() && !connection.info?.jetstream;
      throw isAbsent ? noJetStream(cause) : cause;
    });
    const answer = reply.json<Answer>();
    const { error } = answer;
    if (error?.err_code === ERRORS.notEnabled) throw noJetStream();
    if (!error || expected === 'any' || expected.includes(error.err_code)) return answer;
    throw new Error(`JetStream: ${error.description}`);
  }

  /** The server that has answered a request to create the bucket, and its refusal, if any. */
  let prepared: { serverId: string | undefined; refusal: Answer['error'] } | undefined;

  /** Asks the stream's leader, because a replica may lag. */
  async function lastOn(of: string): Promise<Answer['message']> {
    const serverId = connection.info?.server_id;
    // nats-server 2.9 crashes on a read of a stream that another node is still creating, whereas a
    // second request to create it waits. That is refused if the user has set the bucket up otherwise.
    if (!prepared || prepared.serverId !== serverId) {
      const { error } = await request(
        `$JS.API.STREAM.CREATE.${STREAM}`,
        JSON.stringify(STREAM_CONFIG),
        'any',
      );
      prepared = { serverId, refusal: error };
      return lastOn(of);
    }
    const { refusal } = prepared;
    const { error, message } = await request(
      `$JS.API.STREAM.MSG.GET.${STREAM}`,
      JSON.stringify({ last_by_subj: of }),
      [ERRORS.noMessage, ERRORS.noStream],
    );
    if (error?.err_code !== ERRORS.noStream) return message;
    prepared = undefined;
    if (refusal) throw new Error(`JetStream: ${refusal.description}`);
    return lastOn(of);
  }

  /** A deleted key has no data. */
  async function get(): Promise<{ value: string | undefined; revision: number }> {
    const { data, seq = 0 } = (await lastOn(subject)) ?? {};
    return { value: data ? fromBase64(data) : undefined, revision: seq };
  }

  return {
    read: async () => (await get()).value,
    // The server tells its time only by stamping a message.
    async clock() {
      const last = await lastOn(subject);
      await request(`${subject}.clock`, '', []);
      const { time } = (await lastOn(`${subject}.clock`))!;
      return { now: Date.parse(time), writtenAt: last && Date.parse(last.time) };
    },
    async compareAndSet(expected, next) {
      for (;;) {
        const { value, revision } = await get();
        if (value !== expected) return value;
        const condition = headers();
        condition.set('Nats-Expected-Last-Subject-Sequence', String(revision));
        const { error } = await request(subject, next, [ERRORS.wrongSequence], condition);
        if (!error) return next;
      }
    },
  };
}
