import type { NatsConnection } from '@nats-io/nats-core';
import { QuorateError } from '../../core/index.js';
import type { Transport } from './transport.js';

/** Tokens joined by dots, with no wildcard, space or control character. */
const SUBJECT = /^[^\s\p{Cc}.*>]+(\.[^\s\p{Cc}.*>]+)*$/u;
const SUBJECT_LENGTH_MAX = 256;

/** Any id as one token of a subject. Distinct ids give distinct tokens. */
const tokenOf = (id: string): string =>
  id.replace(/[^A-Za-z0-9-]/g, (unit) => `_${unit.charCodeAt(0).toString(16).padStart(4, '0')}`) ||
  '_';

/**
 * Joins processes on any machines through a NATS connection that you open and close, so its
 * authentication and TLS apply. A node listens on `SUBJECT.ID`.
 */
export function nats(connection: NatsConnection, subject: string): Transport {
  if (typeof connection?.subscribe !== 'function') {
    throw new QuorateError('nats needs an open connection, as in nats(await connect(), "jobs").');
  }
  if (
    typeof subject !== 'string' ||
    subject.length > SUBJECT_LENGTH_MAX ||
    !SUBJECT.test(subject)
  ) {
    throw new QuorateError(
      `${JSON.stringify(subject)} cannot be the subject. Use words joined by dots, without ` +
        `spaces or wildcards, in at most ${SUBJECT_LENGTH_MAX} characters.`,
    );
  }
  const subjectOf = (id: string): string => `${subject}.${tokenOf(id)}`;
  return {
    connect(id, inbox) {
      const subscription = connection.subscribe(subjectOf(id), {
        callback: (error, message) => (error ? inbox.fail(error) : inbox.receive(message.string())),
      });
      return {
        send: (to, frame) => connection.publish(subjectOf(to), frame),
        close: () => subscription.unsubscribe(),
      };
    },
  };
}
