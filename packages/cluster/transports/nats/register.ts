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
    expected: number[],
    more?: MsgHdrs,
  ): Promise<Answer> {
    const options = { timeout: TIMEOUT_MS, ...(more && { headers: more }) };
    const reply = await connection.request(to, body, options).catch((cause) => {
      const isAbsent = cause?.isNoResponders?.() && !connection.info?.jetstream;
      throw isAbsent ? noJetStream(cause) : cause;
    });
    const answer = reply.json<Answer>();
    const { error } = answer;
    if (!error || expected.includes(error.err_code)) return answer;
    throw error.err_code === ERRORS.notEnabled
      ? noJetStream()
      : new Error(`JetStream: ${error.description}`);
  }

  /** Asks the stream's leader, because a replica may lag. */
  async function lastOn(of: string): Promise<Answer['message']> {
    const { error, message } = await request(
      `$JS.API.STREAM.MSG.GET.${STREAM}`,
      JSON.stringify({ last_by_subj: of }),
      [ERRORS.noMessage, ERRORS.noStream],
    );
    if (error?.err_code !== ERRORS.noStream) return message;
    await request(`$JS.API.STREAM.CREATE.${STREAM}`, JSON.stringify(STREAM_CONFIG), []);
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
