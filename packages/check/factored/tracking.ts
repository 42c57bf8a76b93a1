/** Finds out which context keys a step reads and writes, and which regions it depends on. */
import type { AnyStateMachine, AnyStateNode, MachineContext } from 'xstate';
import { matchesEvent, statesIn, transitionsFrom } from '../../core/index.js';

/** The machine does something whose dependencies cannot be followed. */
export class NotFactorable extends Error {}

export function decline(): never {
  throw new NotFactorable();
}

export interface Access {
  /** In the order of first reading. A key that the step has already written is not among them. */
  readonly reads: string[];
  readonly writes: string[];
}

type Code = (args: { context: MachineContext; event: unknown }, params: unknown) => unknown;

const FOLLOWED_ACTIONS = /^xstate\.(assign|raise|emit|log)$/;

/** A copy of a machine in which every function of the user's reports what it does with the context. */
export class TrackedMachine {
  readonly machine: AnyStateMachine;
  /** Some rule can make one region depend on another. */
  private linksRegions = false;
  private access: Access | undefined;

  constructor(original: AnyStateMachine) {
    const machine = (this.machine = original.provide({}));
    const { guards, actions } = machine.implementations;
    for (const name in guards) guards[name] = this.guard(guards[name]);
    for (const name in actions) actions[name] = this.action(actions[name]);
    const tracked = <List extends readonly unknown[]>(list: List): List =>
      list.map((each) => this.action(each)) as never;
    for (const state of statesIn(machine.root)) {
      if (state.invoke.length + state.after.length > 0 || typeof state.output === 'function')
        decline();
      if (state.type === 'final' || state.type === 'history' || state.always)
        this.linksRegions = true;
      [state.entry, state.exit] = [tracked(state.entry), tracked(state.exit)];
      state.initial.actions = tracked(state.initial.actions);
      for (const transition of transitionsFrom(state)) {
        transition.guard = this.guard(transition.guard);
        transition.actions = tracked(transition.actions);
      }
    }
  }

  /** The top-level parallel regions, if none of them can see or move another. */
  independentRegions(): AnyStateNode[] | undefined {
    const { root } = this.machine;
    if (root.type !== 'parallel' || this.linksRegions) return undefined;
    const staysInside = statesIn(root)
      .flatMap(transitionsFrom)
      .every(({ source, target = [], reenter }) =>
        target.every(
          ({ path }) =>
            path.length > 1 && path[0] === source.path[0] && !(reenter && source.path.length === 1),
        ),
      );
    return staysInside ? Object.values(root.states) : undefined;
  }

  /** Runs a step. What is read after `step` returns does not count. */
  track<Result>(step: (access: Access) => Result): Result {
    try {
      return step((this.access = { reads: [], writes: [] }));
    } finally {
      this.access = undefined;
    }
  }

  private guard<Guard>(guard: Guard): Guard {
    if (typeof guard !== 'function') return this.withParams(guard);
    if (!('check' in guard)) return this.code(guard);
    const { guards } = guard as { guards?: unknown[] };
    // The one built-in guard that combines no others is `stateIn`.
    this.linksRegions ||= !guards;
    return Object.assign(() => {}, guard, { guards: guards?.map((each) => this.guard(each)) });
  }

  private action<Action>(action: Action): Action {
    if (typeof action !== 'function') return this.withParams(action);
    // A custom action is not called, unless it sends.
    if (!('resolve' in action)) return /\.send\(/.test(String(action)) ? decline() : action;
    const { type, assignment, event, value, delay } = action as Record<string, unknown>;
    if (!FOLLOWED_ACTIONS.test(String(type)) || delay !== undefined) decline();
    this.linksRegions ||= type === 'xstate.raise';
    const fields = assignment
      ? { assignment: this.assignment(assignment) }
      : { event: this.code(event), value: this.code(value), id: undefined };
    return Object.assign(() => {}, action, fields);
  }

  private assignment(assignment: object): Code {
    const whole = typeof assignment === 'function' && (this.code(assignment) as Code);
    const parts = Object.entries(assignment).map(([key, part]) => [key, this.code(part)]);
    return (args, params) => {
      const update = (whole ? whole(args, params) : {}) as MachineContext;
      if (!whole)
        for (const [key, part] of parts)
          update[key] = typeof part === 'function' ? part(args, params) : part;
      const copy = { ...update };
      this.access?.writes.push(...Object.keys(copy));
      return copy;
    };
  }

  private withParams<Reference>(reference: Reference): Reference {
    const { params } = Object(reference);
    return typeof params === 'function' ? { ...reference, params: this.code(params) } : reference;
  }

  private code<Value>(value: Value): Value {
    if (typeof value !== 'function') return value;
    const tracked: Code = ({ context, event }, params) =>
      value(new Arguments(this.watch(context), event), params);
    return Object.defineProperty(tracked, 'name', { value: value.name }) as Value;
  }

  private watch(context: MachineContext): MachineContext {
    const { access } = this;
    if (!access) return context;
    const note = (key: string | symbol): void => {
      if (this.access !== access || typeof key !== 'string' || !Object.hasOwn(context, key)) return;
      if (!access.reads.includes(key) && !access.writes.includes(key)) access.reads.push(key);
    };
    return new Proxy(context, {
      get: (_, key) => (note(key), context[key as string]),
      getOwnPropertyDescriptor: (_, key) => (
        note(key),
        Reflect.getOwnPropertyDescriptor(context, key)
      ),
      set: decline,
      defineProperty: decline,
      deleteProperty: decline,
    });
  }
}

/** Through `self`, `system` and `spawn`, a function could reach what is not tracked. */
class Arguments {
  constructor(
    readonly context: MachineContext,
    readonly event: unknown,
  ) {}

  get self(): never {
    return decline();
  }

  get system(): never {
    return decline();
  }

  get spawn(): never {
    return decline();
  }
}

export const hasTransitionFor = (region: AnyStateNode, type: string): boolean =>
  statesIn(region).some(({ transitions }) =>
    [...transitions.keys()].some((key) => matchesEvent(key, type)),
  );
