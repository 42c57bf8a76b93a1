// Compiled by types.test.ts. Each expected error must occur, and no other.
import { createActor } from 'xstate';
import type { IdOf } from '../../packages/core/algorithm/role-types.js';
import { and, not, or } from '../../packages/core/authoring/guards.js';
import { defineAlgorithm, protocol } from '../../packages/core/index.js';

type Message = { type: 'ASK'; stamp: number } | { type: 'OK' };

const rules = protocol<{
  messages: Message;
  context: { clock: number };
  options: { fast?: true };
}>()
  .define({
    guards: { isEarly: ({ context }) => context.clock < context.id },
    delays: { patience: ({ context }) => context.members.length },
    actions: {
      ask: ({ broadcast }) => broadcast({ type: 'ASK', stamp: 1 }),
      // @ts-expect-error There is no such message.
      wrongMessage: ({ send }) => send(1, { type: 'ASKK', stamp: 1 }),
      // @ts-expect-error The payload is missing.
      noPayload: ({ send }) => send(1, { type: 'ASK' }),
      // @ts-expect-error The payload has the wrong type.
      wrongPayload: ({ broadcast }) => broadcast({ type: 'ASK', stamp: 'late' }),
      // @ts-expect-error An action for any event cannot read one.
      readsEvent: ({ event }) => event.stamp,
      // @ts-expect-error There is no such context key.
      wrongKey: ({ context }) => context.clok,
    },
  })
  .upon('ASK', {
    guards: { isLater: ({ context, event }) => event.stamp > context.clock },
    actions: { answer: ({ event, send }) => send(event.from, { type: 'OK' }) },
  });

rules.state({ on: { ASK: { guard: 'isLater', actions: ['ask', 'answer'] } } });
rules.state({ after: { patience: { guard: 'isEarly', actions: 'ask' } } });
// @ts-expect-error There is no such action.
rules.state({ on: { ASK: { actions: 'anser' } } });
// @ts-expect-error There is no such guard.
rules.state({ on: { ASK: { guard: 'isLate' } } });
// @ts-expect-error There is no such event.
rules.state({ on: { OK: {}, OKAY: {} } });
// @ts-expect-error There is no such delay.
rules.state({ after: { patient: {} } });
// @ts-expect-error `answer` reads an ASK.
rules.state({ on: { OK: { actions: 'answer' } } });
// @ts-expect-error An entry action has no event to read.
rules.state({ entry: 'answer' });
// @ts-expect-error The included rules need a context key that is missing here.
protocol<{ messages: Message; context: { other: number } }>().include(rules);

rules.state({ on: { ASK: { guard: and(['isEarly', not(or(['isLater', 'isEarly']))]) } } });
// @ts-expect-error There is no such guard.
rules.state({ on: { ASK: { guard: and(['isEarly', not('isLate')]) } } });
// @ts-expect-error `isLater` reads an ASK.
rules.state({ on: { OK: { guard: not('isLater') } } });

const root = { id: 'm', context: () => ({ clock: 0 }), initial: 'idle' } as const;
const busy = rules.state({ id: 'work', initial: 'one', states: { one: {}, two: {} } });
const loose = { on: { OK: 'idle' } };
rules.createMachine({
  ...root,
  on: { ready: '.busy.two' },
  states: {
    idle: { on: { OK: 'busy', ASK: [{ target: '#work.two' }, { target: ['#m.busy.one'] }] } },
    busy,
    loose,
  },
});
// @ts-expect-error There is no such sibling.
rules.createMachine({ ...root, states: { idle: { on: { OK: 'bussy' } }, busy } });
// @ts-expect-error The same, in a list of transitions.
rules.chart({ ...root, states: { idle: { after: { patience: [{ target: 'bussy' }] } }, busy } });
// @ts-expect-error There is no such child.
rules.createMachine({ ...root, states: { idle: { always: { target: 'busy.three' } }, busy } });
rules.createMachine({
  id: 'm',
  context: ({ id }) => ({ clock: id }),
  initial: 'idle',
  // @ts-expect-error A context function that reads its input changes nothing.
  states: { idle: { on: { OK: 'bussy' } }, busy },
});
// @ts-expect-error There is no such id.
rules.createMachine({ ...root, states: { idle: { on: { OK: '#wrk' } }, busy } });
// @ts-expect-error The root has no siblings, so its children need a dot.
rules.createMachine({ ...root, on: { OK: 'idle' }, states: { idle: {} } });
// @ts-expect-error The initial state is missing.
rules.createMachine({ ...root, states: { busy } });
// @ts-expect-error There is no such event.
rules.createMachine({ ...root, states: { idle: { on: { OK: {}, OKAY: {} } } } });
rules.createMachine({
  ...root,
  // @ts-expect-error A transition has no such key.
  states: { idle: { on: { OK: { actions: 'ask', tagret: 'idle' } } } },
});
const lost = rules.state({ on: { OK: 'nowhere' } });
// @ts-expect-error A shared state's targets are checked where it is placed.
rules.createMachine({ ...root, states: { idle: lost } });

const machine = rules.createMachine({ id: 'm', context: ({ fast }) => ({ clock: fast ? 1 : 0 }) });
const actor = createActor(machine, { input: { id: 1, members: [1, 2] } });
actor.send({ type: 'ASK', stamp: 1, from: 2 });
actor.on('send', ({ to, message }) => message.type === 'ASK' && to + message.stamp);
// @ts-expect-error A delivered message names its sender.
actor.send({ type: 'OK' });

defineAlgorithm({
  name: 'm',
  family: 'mutex',
  machine,
  properties: [
    { name: 'counts', always: { atMost: 1, of: ({ context }) => context.clock > 1 } },
    // @ts-expect-error A property sees the machine's own context.
    { name: 'wrong', always: ({ processes }) => processes[0].context.clok > 1 },
  ],
});

// Roles
const server = protocol<{
  messages: { type: 'ASK'; key: string };
  context: { served: number };
}>().createMachine({
  id: 'server',
  context: () => ({ served: 0 }),
});
const asker = <Ask extends { type: string }>() =>
  protocol<{
    roles: 'asker' | 'server';
    messages: { type: 'ANSWER' };
    sends: Ask;
    outputs: { type: 'done' };
    context: { servers: readonly number[] };
  }>();
const goodAsker = asker<{ type: 'ASK'; key: string }>()
  .define({
    actions: {
      // @ts-expect-error The role receives this message, but does not send it.
      answer: ({ send }) => send(1, { type: 'ANSWER' }),
      // @ts-expect-error There is no such output.
      tell: ({ output }) => output({ type: 'finished' }),
    },
  })
  // @ts-expect-error There is no such role.
  .createMachine({ id: 'asker', context: ({ roles }) => ({ servers: roles.replica }) });
const badAsker = asker<{ type: 'ASK'; key: number }>().createMachine({
  id: 'asker',
  context: ({ roles }) => ({ servers: roles.server }),
});
defineAlgorithm({
  name: 'good',
  family: { name: 'asking' },
  roles: { asker: { machine: goodAsker, count: 1 }, server: { machine: server, count: 1 } },
  // @ts-expect-error No role has this key.
  durable: ['served', 'servers', 'missing'],
});
defineAlgorithm({
  name: 'bad',
  family: { name: 'asking' },
  // @ts-expect-error No role receives an ASK whose key is a number.
  roles: { asker: { machine: badAsker, count: 1 } },
});

defineAlgorithm({
  name: 'narrow',
  family: { name: 'asking' },
  roles: { asker: { machine: goodAsker, count: 1 }, server: { machine: server, count: 1 } },
  properties: [
    {
      name: 'narrowed',
      always: ({ processes }) =>
        processes.every((p) => p.role !== 'server' || p.context.served < 3),
    },
    // @ts-expect-error There is no such role.
    { name: 'misspelt', always: { atMost: 0, of: (p) => p.role === 'sever' } },
    {
      name: 'other',
      // @ts-expect-error That key is the other role's.
      leadsTo: { from: (p) => p.role === 'asker' && p.context.served > 0, to: () => true },
    },
  ],
});

type Ask = { type: 'ASK'; key: string };
const directed = <ToServer extends { type: string }>() =>
  protocol<{
    roles: 'asker' | 'server';
    messages: { type: 'ANSWER' };
    sends: { server: ToServer; asker: { type: 'ANSWER' } };
    context: { server: IdOf<'server'> };
  }>();
const directedAsker = directed<Ask>()
  .define({
    actions: {
      ask: ({ context, send }) => send(context.server, { type: 'ASK', key: 'k' }),
      tell: ({ context, send }) => send(context.id, { type: 'ANSWER' }),
      // @ts-expect-error A server does not take this message.
      wrong: ({ context, send }) => send(context.server, { type: 'ANSWER' }),
    },
  })
  .createMachine({ id: 'asker', context: ({ roles }) => ({ server: roles.server[0] }) });
// @ts-expect-error That is the id of another role.
directed<Ask>().createMachine({ id: 'a', context: ({ roles }) => ({ server: roles.asker[0] }) });
const misdirected = directed<{ type: 'ANSWER' }>().createMachine({
  id: 'asker',
  context: ({ roles }) => ({ server: roles.server[0] }),
});
defineAlgorithm({
  name: 'directed',
  family: { name: 'asking' },
  roles: { asker: { machine: directedAsker, count: 1 }, server: { machine: server, count: 1 } },
});
defineAlgorithm({
  name: 'misdirected',
  family: { name: 'asking' },
  // @ts-expect-error Only an asker receives an ANSWER.
  roles: { asker: { machine: misdirected, count: 1 }, server: { machine: server, count: 1 } },
});
