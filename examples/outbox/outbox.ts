/**
 * An order that is tried again until it is answered, and a transactional outbox that charges for it.
 *
 * A client posts its order to a stateless service, which looks the order up in the database and
 * inserts it if it is new. The service also polls the database, and publishes each new row to the
 * payments. With the option `bug` the table has no unique key, so two inserts make two rows.
 */
import { defineAlgorithm, protocol, including, type Id } from 'quorate';

type Roles = 'client' | 'service' | 'db' | 'payments';
type Post = { type: 'POST'; key: Id };
type Created = { type: 'CREATED'; key: Id };
type Sql =
  | { type: 'SELECT'; key: Id }
  | { type: 'INSERT'; key: Id }
  | { type: 'POLL' }
  | { type: 'MARK'; row: number };
type Rows =
  | { type: 'FOUND'; key: Id; found: boolean }
  | { type: 'COMMITTED'; key: Id }
  | { type: 'ROWS'; rows: { row: number; key: Id }[] };
type Publish = { type: 'PUBLISH'; row: number; key: Id };
type PubAck = { type: 'PUBACK'; row: number };

const client = protocol<{
  roles: Roles;
  messages: Created;
  sends: Post;
  events: { type: 'order' };
  outputs: { type: 'ordered' };
  context: { services: Id[]; at: number; timeout: number };
}>()
  .define({
    delays: { timeout: ({ context }) => context.timeout },
    actions: {
      post({ context: c, send }) {
        send(c.services[c.at], { type: 'POST', key: c.id });
        c.at = (c.at + 1) % c.services.length;
      },
      done: ({ output }) => output({ type: 'ordered' }),
    },
  })
  .createMachine({
    id: 'client',
    context: ({ roles, maxDelay = 10 }) => ({
      services: [...roles.service],
      at: 0,
      timeout: 6 * maxDelay + 1,
    }),
    initial: 'idle',
    states: {
      idle: { on: { order: 'waiting' } },
      waiting: {
        tags: 'waiting',
        entry: 'post',
        after: { timeout: { target: 'waiting', reenter: true } },
        on: { CREATED: { actions: 'done', target: 'done' } },
      },
      done: { tags: 'done' },
    },
  });

const service = protocol<{
  roles: Roles;
  messages: Post | Rows | PubAck;
  sends: Sql | Created | Publish;
  context: { db: Id; payments: Id; every: number };
}>()
  .define({
    delays: { every: ({ context }) => context.every },
    actions: { poll: ({ context, send }) => send(context.db, { type: 'POLL' }) },
  })
  .upon('POST', {
    actions: {
      lookUp: ({ context, event, send }) => send(context.db, { type: 'SELECT', key: event.key }),
    },
  })
  .upon('FOUND', {
    guards: { exists: ({ event }) => event.found },
    actions: {
      insert: ({ context, event, send }) => send(context.db, { type: 'INSERT', key: event.key }),
    },
  })
  .upon(['FOUND', 'COMMITTED'], {
    actions: { answer: ({ event, send }) => send(event.key, { type: 'CREATED', key: event.key }) },
  })
  .upon('ROWS', {
    actions: {
      publish({ context, event, send }) {
        for (const r of event.rows) send(context.payments, { type: 'PUBLISH', ...r });
      },
    },
  })
  .upon('PUBACK', {
    actions: {
      mark: ({ context, event, send }) => send(context.db, { type: 'MARK', row: event.row }),
    },
  })
  .createMachine({
    id: 'service',
    context: ({ roles, maxDelay = 10 }) => ({
      db: roles.db[0],
      payments: roles.payments[0],
      every: 5 * maxDelay + 1,
    }),
    initial: 'starting',
    on: {
      POST: { actions: 'lookUp' },
      FOUND: [{ guard: 'exists', actions: 'answer' }, { actions: 'insert' }],
      COMMITTED: { actions: 'answer' },
      ROWS: { actions: 'publish' },
      PUBACK: { actions: 'mark' },
    },
    states: {
      starting: { on: { ready: 'up' } },
      up: { after: { every: { actions: 'poll', target: 'up', reenter: true } } },
    },
  });

const db = protocol<{
  roles: Roles;
  messages: Sql;
  sends: Rows;
  context: { orders: Id[]; sent: number[]; bug: boolean };
  options: { bug?: boolean };
}>()
  .upon('SELECT', {
    actions: {
      select: ({ context, event: { key, from }, send }) =>
        send(from, { type: 'FOUND', key, found: context.orders.includes(key) }),
    },
  })
  .upon('INSERT', {
    actions: {
      commit({ context, event: { key, from }, send }) {
        if (context.bug || !context.orders.includes(key)) context.orders.push(key);
        send(from, { type: 'COMMITTED', key });
      },
    },
  })
  .upon('POLL', {
    actions: {
      unsent({ context, event, send }) {
        const rows = context.orders
          .map((key, row) => ({ row, key }))
          .filter((r) => !context.sent.includes(r.row));
        if (rows.length) send(event.from, { type: 'ROWS', rows });
      },
    },
  })
  .upon('MARK', {
    actions: {
      mark({ context, event }) {
        context.sent = including(context.sent, event.row);
      },
    },
  })
  .createMachine({
    id: 'db',
    context: ({ bug = false, stored }) => ({ orders: [], sent: [], bug, ...stored }),
    on: {
      SELECT: { actions: 'select' },
      INSERT: { actions: 'commit' },
      POLL: { actions: 'unsent' },
      MARK: { actions: 'mark' },
    },
  });

const payments = protocol<{
  roles: Roles;
  messages: Publish;
  sends: PubAck;
  outputs: { type: 'charged'; key: Id };
  context: { inbox: number[] };
}>()
  .upon('PUBLISH', {
    actions: {
      charge({ context, event: { row, key, from }, send, output }) {
        if (!context.inbox.includes(row)) output({ type: 'charged', key });
        context.inbox = including(context.inbox, row);
        send(from, { type: 'PUBACK', row });
      },
    },
  })
  .createMachine({
    id: 'payments',
    context: ({ stored }) => ({ inbox: [], ...stored }),
    on: { PUBLISH: { actions: 'charge' } },
  });

export default defineAlgorithm({
  name: 'outbox',
  family: { name: 'orders', request: 'order', answers: { order: 'ordered' } },
  roles: {
    client: { machine: client, count: 1 },
    service: { machine: service, count: 1 },
    db: { machine: db, count: 1, max: 1 },
    payments: { machine: payments, count: 1, max: 1 },
  },
  durable: ['orders', 'sent', 'inbox'],
  endless: true,
  options: { bug: { description: 'No unique index on the key', accepts: 'boolean' } },
  monitors: {
    charges: {
      initial: [] as number[],
      on: { charged: (seen, e) => [...seen, Number(e.key)].sort() },
    },
  },
  properties: [
    {
      name: 'charged-once',
      always: ({ monitors: { charges } }) => new Set(charges).size === charges.length,
    },
    {
      name: 'all-charged',
      eventually: ({ processes, monitors }) =>
        processes.every(
          (p) => !p.tags.has('waiting') && (!p.tags.has('done') || monitors.charges.includes(p.id)),
        ),
    },
  ],
});
