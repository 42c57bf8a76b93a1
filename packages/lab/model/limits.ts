import { QuorateError } from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';

/** What one page can show and stay responsive. */
export const LIMITS = {
  processes: 100,
  sections: 20,
  steps: 250_000,
  /** Messages on their way at once. */
  inFlight: 30_000,
  exerciseEvents: 60,
  /** Characters in a link. */
  link: 32_000,
  /** Bytes that a link's data may unpack to. */
  linkData: 1_000_000,
  /** Moves made by hand on the way to one branch, if a link is to hold them. */
  choices: 500,
  /** Branches kept. The oldest goes first, but never the first. */
  branches: 12,
} as const;

export function refuseAbove(count: number, limit: number, noun: string): void {
  if (count <= limit) return;
  const [has, most] = [count, limit].map(formatNumber);
  throw new QuorateError(`That is ${has} ${noun}, and the lab takes at most ${most}.`);
}
