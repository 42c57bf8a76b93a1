import type { Json } from '../../../packages/core/index.js';

export type Role = 'proposer' | 'acceptor';

/** Ballots count from 1. Of p proposers, the kth owns k, k + p, k + 2p and so on. */
export type Proposal = { ballot: number; value: Json };

export type ToAcceptor = { type: 'PREPARE'; ballot: number } | ({ type: 'ACCEPT' } & Proposal);

export type FromAcceptor =
  | { type: 'PROMISE'; ballot: number; accepted: Proposal | null }
  | { type: 'ACCEPTED'; ballot: number }
  /** Refuses `ballot`, because a higher one has been promised. */
  | { type: 'NACK'; ballot: number; promised: number };

export type AmongProposers = { type: 'DECIDED'; value: Json } | { type: 'INQUIRE' };
