/** The rules of majority voting that `majority-election` and `raft` share. */
import { including, type Id } from '../packages/core/index.js';

/** Any two majorities of the same members have a member in common. */
export const isMajority = (ids: readonly unknown[], members: readonly unknown[]): boolean =>
  2 * ids.length > members.length;

interface Candidate {
  readonly members: readonly Id[];
  term: number;
  backers: Id[];
}

export const hasMajority = ({ context }: { context: Candidate }): boolean =>
  isMajority(context.backers, context.members);

/** An answer from another term belongs to another election. */
export const isForThisTerm = (args: { context: Candidate; event: { term: number } }): boolean =>
  args.event.term === args.context.term;

/** Backers are a set, so a vote that arrives twice counts once. */
export function noteBacker({ context, event }: { context: Candidate; event: { from: Id } }): void {
  context.backers = including(context.backers, event.from);
}
