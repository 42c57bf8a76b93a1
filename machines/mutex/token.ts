import type { ProcessInput } from '../../packages/core/index.js';

/** The first member creates the token, but not again after a restart. */
export const startsWithToken = ({ id, members, restarted }: ProcessInput): boolean =>
  id === members[0] && !restarted;
