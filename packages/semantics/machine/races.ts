/** Races between an outside event and a promise. Each is found by trying both orders. */
import type { AnyStateNode } from 'xstate';
import {
  toText,
  CHILD_EVENT,
  sameState,
  stateName,
  valueKey,
  type Message,
} from '../../core/index.js';
import { activeStatesOf } from '../../core/xstate/index.js';
import type { Child } from '../actors/child.js';
import { isHandled } from '../host/outside.js';
import { successesOf, type Finding, type Moment } from './moment.js';

/** How far to follow a machine that is left to itself, such as through a debounce. */
const UNATTENDED_STEPS_MAX = 6;
const SUCCESSES_TRIED_MAX = 3;

const inputKeyOf = ({ snapshot }: Child): string => valueKey(snapshot.input);

/** The first actor of this name that starts, at this moment or when the machine is left to itself. */
function nextStart(from: Moment, name: string): Child | undefined {
  let moment: Moment | undefined = from;
  for (let step = 0; moment && step < UNATTENDED_STEPS_MAX; step++) {
    const child = moment.started.find((each) => each.name === name);
    if (child) return child;
    moment = moment.unattended();
  }
  return undefined;
}

function changedKeys({ snapshot: before }: Moment, { snapshot: after }: Moment): string[] {
  const differs = (key: string): boolean =>
    before.context?.[key] !== after.context[key] &&
    valueKey(before.context?.[key]) !== valueKey(after.context[key]);
  return before.context === after.context ? [] : Object.keys(after.context ?? {}).filter(differs);
}

/** The state that has invoked a child of the machine itself. */
const invokerOf = ({ snapshot }: Moment, { parent, actor }: Child): AnyStateNode | undefined =>
  activeStatesOf(snapshot).find(
    ({ invoke }) => parent === '' && invoke.some(({ id }) => id === actor.id),
  );

const stateOf = (moment: Moment, child: Child): AnyStateNode =>
  invokerOf(moment, child) ??
  activeStatesOf(moment.snapshot).find(({ type }) => type === 'atomic')!;

/** The promises with an input that go on through a step which changes the context, and that get no successor. */
function survivors(
  before: Moment,
  event: Message,
): { child: Child; after: Moment; success: Message }[] {
  const pending = before.pending.filter(({ snapshot }) => snapshot.input !== undefined);
  if (pending.length === 0) return [];
  const after = before.after(event);
  if (!after.isActive || changedKeys(before, after).length === 0) return [];
  const survives = ({ address, name }: Child): boolean =>
    after.pending.some((each) => each.address === address) &&
    !after.started.some((each) => each.name === name);
  return pending.filter(survives).flatMap((child) => {
    const successes = successesOf(child).slice(0, SUCCESSES_TRIED_MAX);
    const success = successes.find((each) => !nextStart(after.after(each), child.name));
    return success ? [{ child, after, success }] : [];
  });
}

/**
 * The event is handled while a promise is pending, and the promise goes on with its old input. A
 * moment later the same event would have started it with another. Nothing makes up for that.
 */
export function staleInputAt(before: Moment, event: Message): Finding | undefined {
  for (const { child, after, success } of survivors(before, event)) {
    const settled = before.after(success);
    if (!settled.isActive || nextStart(settled, child.name)) continue;
    const later = settled.after(event);
    const fresh = nextStart(later, child.name);
    const keys = changedKeys(before, after);
    if (!fresh || inputKeyOf(fresh) === inputKeyOf(child)) continue;
    if (!changedKeys(settled, later).some((key) => keys.includes(key))) continue;
    const [old, next] = [child, fresh].map(({ snapshot }) => toText(snapshot.input));
    const state = stateOf(before, child);
    const message =
      `In "${state.path.join('.') || 'running'}", ${event.type} is handled while ${child.name} is in flight with ${old}, and nothing starts it again. ` +
      `A moment later, the same event would have started it with ${next}.`;
    return { state, message, answer: success };
  }
  return undefined;
}

/** The event changes what the input of a pending promise was computed from, and yet its result is kept. */
export function changedInputAt(before: Moment, event: Message): Finding | undefined {
  for (const { child, after, success } of survivors(before, event)) {
    if (changedKeys(after, after.after(success)).length === 0) continue;
    const state = invokerOf(before, child);
    const { input } = state?.invoke.find(({ id }) => id === child.actor.id) ?? {};
    if (!state || typeof input !== 'function') continue;
    try {
      const [old, next] = [before, after].map(({ snapshot: { context } }) =>
        valueKey(input({ context } as never)),
      );
      if (old === next || old !== inputKeyOf(child)) continue;
    } catch {
      // The input comes from the event that entered the state.
      continue;
    }
    const message = `In "${state.path.join('.')}", ${event.type} changes what the input of ${child.name} was made from, and ${child.name} goes on with the old one.`;
    return { state, message };
  }
  return undefined;
}

/** The event is dropped while a promise is pending. After its success, it would lead where its failure does. */
export function lostEventAt(moment: Moment, event: Message): Finding | undefined {
  const { snapshot } = moment;
  if (isHandled(snapshot, event.type)) return undefined;
  for (const child of moment.pending) {
    const failure = child.outcomes!.find(({ type }) => type === CHILD_EVENT.error);
    const failed = failure && moment.after(failure).snapshot;
    if (failed?.status !== 'active' || sameState(failed.value, snapshot.value)) continue;
    for (const success of successesOf(child).slice(0, SUCCESSES_TRIED_MAX)) {
      const settled = moment.after(success);
      const { value } = settled.snapshot;
      if (
        !settled.isActive ||
        sameState(value, failed.value) ||
        !isHandled(settled.snapshot, event.type)
      )
        continue;
      if (!sameState(settled.after(event).snapshot.value, failed.value)) continue;
      const state = stateOf(moment, child);
      const message =
        `In "${state.path.join('.')}", ${event.type} is ignored while ${child.name} is in flight, and the machine ends up in ` +
        `"${stateName(value)}". A moment later, it would have led to "${stateName(failed.value)}".`;
      return { state, message };
    }
  }
  return undefined;
}
