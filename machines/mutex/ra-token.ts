/**
 * Ricart and Agrawala's second algorithm, 1983, a close relative of Suzuki and Kasami's.
 *
 * Whoever has the token may enter. Anyone else numbers a request and sends it to everyone. The
 * token records the last request of each process that was served, so its holder can tell an open
 * request from a stale one, and hands it to the next such process in ring order.
 *
 * Assumes    reliable channels, in any order, and no crashes
 * Guarantees mutual exclusion, and that every request is served, though not in order of asking
 * Costs      n messages per entry, or none for the holder of the token
 */
import { defineAlgorithm, undraft, protocol, type Id } from '../../packages/core/index.js';
import { startsWithToken } from './token.js';

type Message = { type: 'REQUEST'; number: number } | { type: 'TOKEN'; served: number[] };

/** Both lists are in the order of `members`. */
interface Context {
  /** The highest request number heard from each process. */
  requested: number[];
  /** The token, if it is here: the number of each process's last served request. */
  served: number[] | null;
}

type Process = Context & { id: Id; members: readonly Id[] };

const placeOf = ({ members }: Process, id: Id): number => undraft(members).indexOf(id);

/** The first process after this one, in ring order, whose last request has not been served. */
function nextInLine(process: Process): Id | undefined {
  const { id, members, requested, served } = undraft(process);
  const own = members.indexOf(id);
  for (let hops = 1; hops < members.length; hops++) {
    const place = (own + hops) % members.length;
    if (requested[place] > served![place]) return members[place];
  }
  return undefined;
}

const rules = protocol<{ messages: Message; context: Context }>()
  .define({
    guards: {
      hasToken: ({ context }) => context.served !== null,
      someoneWaits: ({ context }) => nextInLine(context) !== undefined,
    },
    actions: {
      askEveryone({ context, broadcast }) {
        broadcast({ type: 'REQUEST', number: ++context.requested[placeOf(context, context.id)] });
      },
      markServed({ context }) {
        const own = placeOf(context, context.id);
        context.served![own] = context.requested[own];
      },
      passToken({ context, send }) {
        send(nextInLine(context)!, { type: 'TOKEN', served: context.served! });
        context.served = null;
      },
    },
  })
  .upon('REQUEST', {
    actions: {
      noteRequest({ context, event }) {
        const [requested, place] = [undraft(context.requested), placeOf(context, event.from)];
        context.requested = requested.with(place, Math.max(requested[place], event.number));
      },
    },
  })
  .upon('TOKEN', {
    actions: {
      takeToken({ context, event }) {
        context.served = event.served;
      },
    },
  });

const REQUEST = { description: 'Notes the request', actions: 'noteRequest' } as const;

const machine = rules.createMachine({
  id: 'ra-token',
  context: (input) => ({
    requested: input.members.map(() => 0),
    served: startsWithToken(input) ? input.members.map(() => 0) : null,
  }),
  initial: 'idle',
  states: {
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: {
          description: 'Numbers a request and sends it to everyone',
          actions: 'askEveryone',
          target: 'wanting',
        },
        REQUEST,
        TOKEN: { description: 'Takes the token, although it has not asked', actions: 'takeToken' },
      },
      always: { description: 'Has the token', guard: 'hasToken', target: 'keeping' },
    },
    keeping: {
      tags: ['idle', 'token'],
      description: 'Has the token, and knows of nobody who wants it',
      on: { acquire: { description: 'Has the token, so enters', target: 'held' }, REQUEST },
      always: {
        description: 'Sends the token to the next in the ring who waits for it',
        guard: 'someoneWaits',
        actions: 'passToken',
        target: 'idle',
      },
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for the token',
      on: {
        REQUEST,
        TOKEN: { description: 'Takes the token and enters', actions: 'takeToken', target: 'held' },
      },
    },
    held: {
      tags: ['held', 'token'],
      description: 'Is in the critical section',
      on: {
        REQUEST,
        release: {
          description: 'Leaves and marks its request as served',
          actions: 'markServed',
          target: 'keeping',
        },
      },
    },
  },
});

export const raToken = defineAlgorithm({
  name: 'ra-token',
  family: 'mutex',
  machine,
  description: 'Ask everyone for the token; its holder passes it on in ring order.',
  traits: ['token', 'static'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: '0 or n',
  delays: { entry: '0 or 2', synchronization: '1' },
  counters: ['requested', 'served', 'number'],
  // Anyone may have the token, so there is no sender to name.
  waitsFor: () => ({ message: 'TOKEN', from: [] }),
  display: {
    tokens: ['TOKEN'],
    process: ({ context: { requested, served } }) => ({
      notes: [`asked (${requested})`, served && `served (${served})`],
    }),
  },
});
