/** Which fault can strike a process, and what it does there. */
import type { Fault, Message } from '../../core/index.js';
import type { Status } from '../process/state.js';

export type ProcessFaultKind = Extract<Fault, { node: unknown }>['kind'];

/** The faults that can strike a process, by its status. */
export const FAULTS_BY_STATUS: Readonly<Record<Status, readonly ProcessFaultKind[]>> = {
  up: ['crash', 'restart', 'pause'],
  paused: ['crash', 'restart', 'resume'],
  crashed: ['recover'],
};

/** A `restart` does both: it stops the process, and then starts it. */
export const stopsProcess = (kind: string): boolean => kind === 'crash' || kind === 'restart';
export const startsProcess = (kind: string): boolean => kind === 'recover' || kind === 'restart';

/** The event of the step in which a crashed process starts again. Only properties see it. */
export const RESTART: Message = { type: 'restart' };

/** Whether some process may be reachable again afterwards. */
export const reconnects = (kind: string): boolean =>
  startsProcess(kind) || kind === 'resume' || kind === 'heal';

/** A crash between the sends of a step may lose any set of its messages. A set has a bit for each. */
export function lossesAmong(messages: number): number[] {
  const sets = [0];
  for (let set = 0; set !== messages;) sets.push((set = (set - messages) & messages));
  return sets;
}
