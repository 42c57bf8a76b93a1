/** Writes what happens in a run as the moves and steps of a trace. */
import {
  recordContext,
  type Id,
  type ProcessMove,
  type Setup,
  type Step,
} from '../../core/index.js';
import { storedEvent } from '../../core/values/stored.js';
import type { Input, LocalState, Reaction } from '../../semantics/index.js';
import type { Pending } from './pending.js';

/** The move that an item stands for. A timer that is not yet due would fire `early`. */
export function moveOf(setup: Setup, item: Pending, now: number): ProcessMove {
  const node = setup.members[item.node];
  let move: ProcessMove;
  if (item.kind === 'deliver') {
    const from = setup.members[item.from];
    move = { kind: 'deliver', node, id: item.id, from, message: item.message };
  } else if (item.kind === 'timeout') {
    move = { kind: 'timeout', node, timer: item.timer.id };
    if (item.time > now) move.early = true;
  } else {
    move = { kind: item.kind, node, event: storedEvent(item.event, item.alternatives) };
  }
  return inSection(setup, move, item.section);
}

/** The move of a step that nobody chose, since it follows from the one before. */
export const automaticMove = (node: Id, input: Input): ProcessMove =>
  input.kind === 'timeout'
    ? { kind: 'timeout', node, timer: input.timer.id }
    : { kind: 'host', node, event: input.event };

export function inSection(setup: Setup, move: ProcessMove, section: number): ProcessMove {
  const name = setup.sections[section];
  if (name !== undefined) move.section = name;
  return move;
}

/** Turns a move into a step, by adding its time and what it has changed. */
export function toStep(
  move: ProcessMove,
  time: number,
  input: Input,
  reaction: Reaction,
  before: LocalState,
): Step {
  const step = move as Step;
  step.time = time;
  if (input.automatic) step.automatic = true;
  if (reaction.state !== undefined) step.state = reaction.state;
  if (reaction.tags) step.tags = reaction.tags;
  recordContext(step, before.snapshot.context, reaction.snapshot.context);
  if (reaction.outputs.length > 0)
    step.outputs = reaction.outputs.map((output) => storedEvent(output));
  return step;
}
