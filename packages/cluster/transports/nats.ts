import type { ConnectionOptions, NatsConnection } from '@nats-io/nats-core';
import { QuorateError } from '../../core/index.js';
import { fragment, Reassembler } from './fragments.js';
import { jetStreamRegister } from './nats/register.js';
import { subscribersOf } from './nats/subscribers.js';
import { tokenOf } from './token.js';
import type { Transport } from './transport.js';

/** Tokens joined by dots, with no wildcard, space or control character. */
const SUBJECT = /^[^\s\p{Cc}.*>]+(\.[^\s\p{Cc}.*>]+)*$/u;
const SUBJECT_LENGTH_MAX = 256;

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
  const register = jetStreamRegister(connection, tokenOf(subject));
  const { noEcho } = (connection as { options?: ConnectionOptions }).options ?? {};
  return {
    connect(id, inbox) {
      const reassembler = new Reassembler();
      const subscriber = { subject: subjectOf(id), prefix: `${subject}.`, inbox };
      const subscription = connection.subscribe(subscriber.subject, {
        callback(error, message) {
          if (error) return inbox.fail(error);
          const frame = reassembler.accept(message.data);
          if (frame !== undefined) inbox.receive(frame);
        },
      });
      const subscribers = subscribersOf(connection).add(subscriber);
      // With `noEcho`, the server sends nothing back to the connection that published it.
      const echo = (target: string, frame: string): void => {
        for (const each of subscribers) if (each.subject === target) each.inbox.receive(frame);
      };
      return {
        register,
        send(to, frame) {
          const target = subjectOf(to);
          const bytesMax = connection.info?.max_payload ?? Infinity;
          for (const payload of fragment(frame, bytesMax)) connection.publish(target, payload);
          if (noEcho) setTimeout(echo, 0, target, frame);
        },
        close() {
          subscribers.delete(subscriber);
          subscription.unsubscribe();
        },
      };
    },
  };
}
