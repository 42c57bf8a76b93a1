/**
 * Arming, cancelling and firing timers, as XState's scheduler does. It keeps one handle per id, so
 * `cancel` reaches only the newest timer with that id, and none once any of them has fired.
 */
import { timerName, type Algorithm } from '../../core/index.js';
import type { Timer, TimerCommand } from '../host/reaction.js';

/** A running timer. Each arming makes a new object, by which its host knows it. */
export interface ArmedTimer extends Timer {
  readonly section: number;
}

/** The timers of one section. */
export interface TimerSet {
  /** In the order of arming. */
  readonly armed: readonly ArmedTimer[];
  /** Those that `cancel` can still reach. */
  readonly cancellable: readonly ArmedTimer[];
}

/** What a step has done to the timers, apart from using up the one that caused it. */
export interface TimerChanges {
  readonly cancelled: readonly ArmedTimer[];
  readonly armed: readonly ArmedTimer[];
}

export const NO_TIMERS: TimerSet = { armed: [], cancellable: [] };

export const endsLease = ({ deadlines }: Algorithm, { id }: Timer): boolean =>
  deadlines?.includes(timerName(id)) ?? false;

/** A timer that fell due while its process could not run, and when it did on the host's clock. */
export interface Overdue {
  readonly timer: ArmedTimer;
  readonly due?: number;
}

/** Overdue timers that end a lease fire first. Otherwise they fire in the order of falling due. */
export function firesBefore(algorithm: Algorithm, one: Overdue, other: Overdue): boolean {
  const isUrgent = endsLease(algorithm, one.timer);
  if (isUrgent !== endsLease(algorithm, other.timer)) return isUrgent;
  return (one.due ?? Infinity) < (other.due ?? Infinity);
}

export function afterCommands(
  timers: TimerSet,
  section: number,
  commands: readonly TimerCommand[],
): TimerSet {
  let [armed, cancellable] = [timers.armed.slice(), timers.cancellable.slice()];
  for (const command of commands) {
    if ('cancel' in command) {
      const timer = takeHandle(cancellable, command.cancel);
      if (timer) armed.splice(armed.indexOf(timer), 1);
    } else if ('stopped' in command) {
      const goesOn = (timer: ArmedTimer): boolean => {
        const [from, to] = timer.actors ?? [];
        const isOutOfReach = timer.cancellable && !cancellable.includes(timer);
        return to !== command.stopped && (from !== command.stopped || isOutOfReach);
      };
      [armed, cancellable] = [armed.filter(goesOn), cancellable.filter(goesOn)];
    } else {
      const { id, delay, due, event, actors } = command;
      const timer = { id, delay, due, event, cancellable: command.cancellable, section, actors };
      armed.push(timer);
      if (!timer.cancellable) continue;
      takeHandle(cancellable, id);
      cancellable.push(timer);
    }
  }
  return { armed, cancellable };
}

export function afterFiring({ armed, cancellable }: TimerSet, fired: ArmedTimer): TimerSet {
  return {
    armed: armed.filter((timer) => timer !== fired),
    cancellable: fired.cancellable ? cancellable.filter(({ id }) => id !== fired.id) : cancellable,
  };
}

export const changesBetween = (before: TimerSet, after: TimerSet): TimerChanges => ({
  cancelled: before.armed.filter((timer) => !after.armed.includes(timer)),
  armed: after.armed.filter((timer) => !before.armed.includes(timer)),
});

function takeHandle(handles: ArmedTimer[], id: string): ArmedTimer | undefined {
  const index = handles.findIndex((timer) => timer.id === id);
  return index < 0 ? undefined : handles.splice(index, 1)[0];
}
