/** A chart as the JSON that XState's `createMachine` and the Stately editor read. */
import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import type { Json, JsonObject } from '../../core/contract.js';
import { transitionsFrom } from '../../core/algorithm/statechart.js';
import { childNotice, isBuiltIn, isGeneratedId } from '../../core/xstate/index.js';
import { actionName, delayOf, guardName, isDone, writtenActions } from './names.js';
import { childrenOf, initialOf } from './outline.js';

const unlessEmpty = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

/** Code cannot be written as JSON, so it is left as its name. */
const reference = (value: unknown, nameOf: (value: unknown) => string): Json =>
  typeof value === 'object' ? (value as JsonObject) : nameOf(value);

const actionsJson = (actions: readonly unknown[]): Json | undefined =>
  unlessEmpty(actions.map((action) => reference(action, actionName)));

/** In a target, XState reads a dot as a step down, unless a backslash stands before it. */
const escapeDots = (name: string): string => name.replace(/[\\.]/g, '\\$&');

function transitionJson(transition: AnyTransitionDefinition): JsonObject {
  const { source, guard, actions, reenter, description } = transition;
  const targets = (transition.target ?? []).map((state) =>
    state.parent && state.parent === source.parent && !state.key.startsWith('#')
      ? escapeDots(state.key)
      : `#${[state.machine.id, ...state.path].map(escapeDots).join('.')}`,
  );
  return {
    description,
    guard: guard === undefined ? undefined : reference(guard, guardName),
    actions: actionsJson(actions),
    target: targets.length > 1 ? targets : targets[0],
    reenter: reenter || undefined,
  };
}

function stateJson(state: AnyStateNode): JsonObject {
  const [on, after] = [new Map<string, Json[]>(), new Map<string, Json[]>()];
  const [always, onDone]: Json[][] = [[], []];
  const invoked = state.invoke.map(({ id, src, systemId }): Record<string, Json | undefined> => ({
    id: isGeneratedId(id) ? undefined : id,
    src: isBuiltIn(String(src)) ? 'inline' : String(src),
    systemId,
  }));
  for (const transition of transitionsFrom(state)) {
    const notice = childNotice(transition.eventType);
    const invocation = notice && invoked[state.invoke.findIndex(({ id }) => id === notice.id)];
    if (invocation) {
      const key = notice.handler;
      invocation[key] = [...((invocation[key] ?? []) as Json[]), transitionJson(transition)];
      continue;
    }
    const [json, delay] = [transitionJson(transition), delayOf(transition)];
    const [table, key] = delay === undefined ? [on, transition.eventType] : [after, delay];
    if (key === '') always.push(json);
    else if (isDone(transition)) onDone.push(json);
    else table.set(key, [...(table.get(key) ?? []), json]);
  }
  const states = childrenOf(state).map((child) => [child.key, stateJson(child)]);
  return {
    id: state.parent ? state.config.id : state.id,
    description: state.description,
    type: state.type === 'atomic' || state.type === 'compound' ? undefined : state.type,
    history: state.history || undefined,
    target: state.type === 'history' ? state.config.target : undefined,
    tags: unlessEmpty(state.tags),
    initial: initialOf(state)?.key,
    entry: actionsJson(writtenActions(state, 'entry')),
    exit: actionsJson(writtenActions(state, 'exit')),
    invoke: unlessEmpty(invoked),
    on: unlessEmpty(Object.fromEntries(on)),
    after: unlessEmpty(Object.fromEntries(after)),
    always: unlessEmpty(always),
    onDone: unlessEmpty(onDone),
    states: unlessEmpty(Object.fromEntries(states)),
  };
}

/** The machine's config as JSON text, with guards, actions and delays by name. */
export const chartJson = (machine: AnyStateMachine): string =>
  `${JSON.stringify(stateJson(machine.root), null, 2)}\n`;
