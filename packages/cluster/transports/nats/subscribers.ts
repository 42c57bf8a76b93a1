import type { NatsConnection } from '@nats-io/nats-core';
import { QuorateError } from '../../../core/index.js';
import type { Inbox } from '../transport.js';

export interface Subscriber {
  /** The subject that it listens on. */
  readonly subject: string;
  /** How the subjects that it publishes on begin. */
  readonly prefix: string;
  readonly inbox: Inbox;
}

const subscribersByConnection = new WeakMap<NatsConnection, Set<Subscriber>>();

/**
 * The nodes that share a connection. A denied publish shows only in the connection's status, so
 * they are told of it from there. That stream cannot be left, so each connection gets one reader.
 */
export function subscribersOf(connection: NatsConnection): Set<Subscriber> {
  const known = subscribersByConnection.get(connection);
  if (known) return known;
  const subscribers = new Set<Subscriber>();
  subscribersByConnection.set(connection, subscribers);
  reportDeniedPublishes(connection, subscribers).catch((error: unknown) => {
    for (const { inbox } of subscribers) inbox.fail(error);
  });
  void connection.closed().then((cause) => {
    const error = new QuorateError('The NATS connection has closed.', { cause });
    for (const { inbox } of [...subscribers]) inbox.end?.(error);
  });
  return subscribers;
}

async function reportDeniedPublishes(
  connection: NatsConnection,
  subscribers: Set<Subscriber>,
): Promise<void> {
  for await (const status of connection.status()) {
    if (status.type !== 'error') continue;
    const { operation, subject } = status.error as { operation?: string; subject?: string };
    if (operation !== 'publish') continue;
    for (const { prefix, inbox } of subscribers) {
      if (subject?.startsWith(prefix)) inbox.fail(status.error);
    }
  }
}
