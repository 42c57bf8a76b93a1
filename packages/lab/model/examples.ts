/** The run that the picker opens for an algorithm, where its default run does not show its point. */
import type { Flags, Source } from './source.js';

/** The requests are spread out, so that their timestamps differ. */
const staggered = { jitter: '12', seed: '31' };

const EXAMPLES: Readonly<Record<string, Flags>> = {
  'causal-broadcast': { jitter: '10', seed: '5' },
  centralized: { nodes: '4' },
  'centralized-unfair': { nodes: '4', requests: 'forever' },
  lamport: staggered,
  'lamport-omit-earlier': staggered,
  'ricart-agrawala': staggered,
  maekawa: { nodes: '7', start: '1,6,7', seed: '3' },
  'token-ring': { nodes: '5', start: '2,4' },
  'token-ring-acks': { nodes: '5', start: '2,4', down: '3' },
  'ping-pong': { nodes: '4', faults: 'loss=1' },
  raymond: { nodes: '7', start: '4,5,7' },
  'ring-election': { nodes: '5', start: '2' },
  'chang-roberts-flag-on-initiate': { nodes: '5', start: '2,4' },
  'chang-roberts': { nodes: '5' },
  'bully-always': { nodes: '5', start: '1', delay: '1' },
  bully: { nodes: '5', down: '5', start: '1', delay: '1' },
  'bidding-commit-reveal': { seed: '2' },
  'majority-election': { faults: 'crash=1' },
  raft: { start: 'all', faults: 'crash=1' },
  'k-state': { nodes: '4' },
};

/** These open on a classic scenario. That of a lesson shows its flaw. */
const CLASSICS: Readonly<Record<string, Source>> = {
  'maekawa-basic': { scenario: 'maekawa-deadlock' },
  'maekawa-published': { scenario: 'maekawa-published-deadlock' },
  'chang-roberts-plain': { scenario: 'chang-roberts-38' },
  'hirschberg-sinclair': { scenario: 'hirschberg-sinclair-doubling' },
  'bully-textbook': { scenario: 'bully-recovery-race' },
  bidding: { scenario: 'late-bidder' },
  'paxos-duelling': { scenario: 'duelling-proposers' },
  'paxos-forgetful': { scenario: 'forgetful-acceptor' },
  'abd-no-write-back': { scenario: 'new-then-old' },
  'raft-eager-commit': { scenario: 'raft-figure-8', algorithm: 'raft-eager-commit' },
};

export function exampleOf(algorithm: string): Source {
  if (Object.hasOwn(CLASSICS, algorithm)) return CLASSICS[algorithm];
  return { algorithm, flags: Object.hasOwn(EXAMPLES, algorithm) ? EXAMPLES[algorithm] : {} };
}

export const FIRST_SOURCE = exampleOf('ricart-agrawala');
