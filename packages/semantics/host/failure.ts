import type { StateValue } from 'xstate';
import {
  CHILD_EVENT,
  contentsOf,
  eventName,
  ObjectGraph,
  valueKind,
  timerName,
  writtenId,
  MachineError,
  messageOf,
  processName,
  RefusedSampleError,
  stateName,
  UnhandledRejectionError,
  valueKey,
  type Message,
} from '../../core/index.js';
import { isActor, isAfter, isChildError } from '../../core/xstate/index.js';
import { replaceIn } from '../actors/references.js';
import type { LocalState } from './reaction.js';
import type { LeftOut, MissingPayload } from './left-out.js';

/** Why a step could not be finished. */
export interface Failure {
  readonly cause: unknown;
  /** What the process's own machine was handling, and where. Neither, as it started. */
  readonly event?: Message;
  readonly state?: StateValue;
  /** The fault is in what the user declared, and not in the machine. */
  readonly isInput?: boolean;
}

interface Circumstances {
  /** The event that began the step. */
  event: Message | undefined;
  before: LocalState | undefined;
  leftOut: LeftOut;
  /** A payload that nobody declared, if the step read one. */
  lastRead: MissingPayload | undefined;
}

const textOf = (cause: unknown): string =>
  typeof Object(cause).message === 'string' || typeof cause !== 'object'
    ? String(Object(cause).message ?? cause)
    : JSON.stringify(cause);

function placeOf({ event, state }: Failure): string {
  if (!event || state === undefined) return 'as it started';
  const where = `in state "${stateName(state)}"`;
  if (isChildError(event.type))
    return `${where}, when its child "${writtenId(String(event.actorId))}" did`;
  const from =
    Object.hasOwn(event, 'from') && typeof event.from === 'number'
      ? ` from ${processName(event.from)}`
      : '';
  return `${where} on ${isAfter(event.type) ? `after ${timerName(event.type)}` : eventName(event.type)}${from}`;
}

function holdsUndefined(local: LocalState | undefined): boolean {
  const snapshots = local
    ? [local.snapshot, ...(local.children ?? []).map(({ snapshot }) => snapshot)]
    : [];
  let found = false;
  for (const { context } of snapshots) {
    replaceIn(context, (object) => {
      found ||= !isActor(object) && Object.values(object).includes(undefined);
    });
  }
  return found;
}

/** The names under which the values of a step may have been sampled. */
function sourcesOf({ event, before }: Circumstances): unknown[] {
  if (!event) return ['input'];
  const child = before?.children?.find(({ address }) => address === event.actor);
  return [event.type, child?.name, Object(event.event).type];
}

/**
 * A guessed value may have any shape that the machine does not expect. A value of the right type is
 * one that it must cope with, unless it refuses it with a `throw` of its own.
 */
function isDueToSample(cause: unknown, step: Circumstances): boolean {
  const { origins = {}, modules } = step.leftOut.algorithm?.standalone?.samples ?? {};
  const found = sourcesOf(step).map((source) => origins[source as string]);
  const text = messageOf(cause);
  const isAccident =
    /cannot (read|destructure|set)|is not (a function|iterable|defined)|is (undefined|null)|unable to send|never comes to rest/i.test(
      text,
    );
  const isGuessed = found.includes('guess') || modules?.().some(({ isUsed }) => isUsed);
  if (isGuessed && !/\bnull\b|unable to send/i.test(text)) return true;
  // A sample may have been kept in the context.
  const mayBeKept =
    /is not (a function|iterable)/.test(text) ||
    (/\bundefined\b/.test(text) && holdsUndefined(step.before));
  if (isAccident) return mayBeKept && Object.values(origins).includes('guess');
  return found.includes('type') || holdsSample(step);
}

/** Whether the context has a text or an object that was made up for an event, an actor or the input. */
function holdsSample({ before, leftOut }: Circumstances): boolean {
  const {
    events = [],
    inputs = [],
    outcomes = {},
    origins = {},
  } = leftOut.algorithm?.standalone?.samples ?? {};
  const partsOf = (roots: unknown[]): unknown[] =>
    [...new ObjectGraph([roots]).entries.keys()].flatMap((each) => {
      const kind = valueKind(each);
      return kind === 'plain' ? Object.values(each) : contentsOf(each, kind);
    });
  const samples = partsOf([
    ...events
      .filter(({ type }) => origins[type])
      .flatMap((event) => Object.values({ ...event, type: null })),
    ...(origins.input ? inputs : []),
    ...Object.entries(outcomes).flatMap(([name, each]) =>
      origins[name] ? Object.values(each) : [],
    ),
  ]);
  const madeUp = new Set(
    samples.filter((value) => value && (typeof value === 'string' || typeof value === 'object')),
  );
  return partsOf([before?.snapshot.context]).some((value) => madeUp.has(value));
}

/** The error to show. It is a `MachineError` only if the machine is to blame. */
export function describeFailure(failure: Failure, subject: string, step: Circumstances): Error {
  const { cause } = failure;
  if (failure.isInput) return cause as Error;
  const { event, leftOut, lastRead } = step;
  const isUnhandled =
    failure.event && isChildError(failure.event.type) && failure.event.error === cause;
  if (
    isUnhandled &&
    event?.type === CHILD_EVENT.error &&
    valueKey(event.error) === valueKey(cause)
  ) {
    const text = `${event.actor} fails in state "${stateName(failure.state!)}", and no onError handles it`;
    return new UnhandledRejectionError(`${subject} stops: ${text}.`);
  }
  const text = `${subject} failed ${placeOf(failure.event ? failure : { cause, event, state: step.before?.snapshot.value })}: ${textOf(cause).replace(':\n', ': ')}`;
  // A payload that was missing earlier may have left `undefined` in the context.
  const isSuspect = /\bundefined\b/.test(messageOf(cause)) && holdsUndefined(step.before);
  const suspects = lastRead ? [lastRead] : isSuspect ? [...leftOut.payloads.values()] : [];
  if (suspects.length > 0) return leftOut.payloadError(text, suspects, cause);
  return new (isDueToSample(cause, step) ? RefusedSampleError : MachineError)(text, { cause });
}
