import { enableMapSet, Immer, isDraft } from 'immer';
import type { ContextOf, OutputOf, OwnEventOf, ProtocolTypes, SentBy } from './chart.js';
import type { IdOf } from '../algorithm/role-types.js';
import type { Id, Json } from '../contract.js';
import { QuorateError } from '../errors.js';
import { undraft } from './sets.js';
import { builtInAction, emit, raise } from '../xstate/index.js';
import { valueKind } from '../values/kinds.js';

/** Immer's `Draft`, but a field of type `Json` stays as it is, so that any JSON can be put in it. */
type Writable<T> = Json extends T ? T : WritableParts<T>;
type WritableParts<T> = T extends number
  ? T
  : T extends object
    ? { -readonly [Key in keyof T]: Writable<T[Key]> }
    : T;

/** What an action is given. */
export interface ActionArgs<S extends ProtocolTypes, Event = unknown> {
  /** An immer draft: change it in place. */
  context: Writable<ContextOf<S>>;
  event: Event;
  send<Role = string>(
    to: IdOf<Role> | readonly IdOf<Role>[],
    message: NoInfer<SentBy<S, Role>>,
  ): void;
  /** Sends to every other member. */
  broadcast(message: SentBy<S>): void;
  /** Asks for a random integer below `below`. The answer is a `drawn` event. */
  draw(name: string, below: number): void;
  /** Tells the application something. Monitors hear it, and it is in the trace. */
  output(event: OutputOf<S>): void;
  /** Raises an event that the chart handles within the same step. */
  raise(event: OwnEventOf<S>): void;
}

// Frozen arrays are slow in V8, and the checker itself reports a context that is mutated.
const immer = new Immer({ autoFreeze: false });

/** Copies a value that may hold parts of a draft, since immer revokes the draft after the action. */
function detach<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (isDraft(value)) return undraft(value);
  if (Array.isArray(value)) return value.map(detach) as T;
  if (valueKind(value) !== 'plain') return value;
  const copy = { ...value };
  for (const key in copy) copy[key] = detach(copy[key]);
  return copy;
}

function outputOf(event: { type: string }): { type: string } {
  if (typeof event?.type !== 'string' || ['send', 'draw', 'crash'].includes(event.type)) {
    throw new Error('an output needs a "type", which is none of "send", "draw" and "crash"');
  }
  return detach(event);
}

export function toXStateAction(action: (args: ActionArgs<ProtocolTypes>) => void): unknown {
  if (action.constructor.name === 'AsyncFunction') {
    throw new QuorateError(
      `The action "${action.name}" is async, but a step cannot wait. Use "after".`,
    );
  }
  enableMapSet();
  const builtIn = builtInAction<ContextOf<ProtocolTypes>>((before, event, effects) => {
    const sendAll = (ids: readonly Id[], draft: ProtocolTypes['messages'], except?: Id): void => {
      const message = detach(draft);
      for (const to of ids) if (to !== except) effects.push(emit({ type: 'send', to, message }));
    };
    return immer.produce(before, (draft) => {
      action({
        context: draft,
        event,
        send: (to, message) => sendAll(Array.isArray(to) ? detach(to) : [to], message),
        broadcast: (message) => sendAll(before.members, message, before.id),
        draw: (name, below) => void effects.push(emit({ type: 'draw', name, below })),
        output: (given) => void effects.push(emit(outputOf(given))),
        raise: (raised) => void effects.push(raise(detach(raised))),
      });
    });
  });
  // The checker looks in it for the outputs that a monitor listens for.
  return Object.assign(builtIn as object, { rule: action });
}
