/** Steps that are suspended until a draw is answered. */
import type { Message } from '../../core/index.js';
import type { Interpreter, LocalState, Reaction } from '../host/reaction.js';
import type { Input } from '../process/state.js';

/** Every way in which a step can end. */
export function allReactions(host: Interpreter, local: LocalState, event: Message): Reaction[] {
  const reaction = host.react(local, event);
  const { options = [], name } = reaction.suspended ?? {};
  return reaction.suspended
    ? options.flatMap((_, value) => allReactions(host, reaction, { type: 'drawn', name, value }))
    : [reaction];
}

/** The application's event that a step has dealt with, if any. Monitors hear it then. */
export const requestOf = ({ kind, event }: Input, reaction: Reaction): Message | undefined =>
  reaction.suspended ? undefined : kind === 'application' ? event : reaction.resumed?.request;
