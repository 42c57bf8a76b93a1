import { QuorateError, suggest, type Algorithm } from '../packages/core/index.js';

/** Every algorithm by name, in teaching order. Each is loaded only when it is asked for. */
// prettier-ignore
export const catalogue: Readonly<Record<string, () => Promise<Algorithm>>> = {
  // Clocks
  'lamport-clock': async () => (await import('./clocks/lamport-clock.js')).lamportClock,
  'vector-clock': async () => (await import('./clocks/vector-clock.js')).vectorClock,
  'causal-broadcast': async () => (await import('./clocks/causal-broadcast.js')).causalBroadcast,
  // Mutual exclusion
  'centralized': async () => (await import('./mutex/centralized.js')).centralized,
  'centralized-unfair': async () => (await import('./mutex/centralized.js')).centralizedUnfair,
  'lamport': async () => (await import('./mutex/lamport.js')).lamport,
  'lamport-omit-later': async () => (await import('./mutex/lamport.js')).lamportOmitLater,
  'lamport-omit-earlier': async () => (await import('./mutex/lamport.js')).lamportOmitEarlier,
  'lamport-omit-both': async () => (await import('./mutex/lamport.js')).lamportOmitBoth,
  'ricart-agrawala': async () => (await import('./mutex/ricart-agrawala.js')).ricartAgrawala,
  'maekawa-basic': async () => (await import('./mutex/maekawa/basic.js')).maekawaBasic,
  'maekawa-published': async () => (await import('./mutex/maekawa/maekawa.js')).maekawaPublished,
  'maekawa': async () => (await import('./mutex/maekawa/maekawa.js')).maekawa,
  'ra-token': async () => (await import('./mutex/ra-token.js')).raToken,
  'token-ring': async () => (await import('./mutex/token-ring/token-ring.js')).tokenRing,
  'token-ring-acks': async () => (await import('./mutex/token-ring/acks.js')).tokenRingAcks,
  'ping-pong': async () => (await import('./mutex/ping-pong.js')).pingPong,
  'raymond': async () => (await import('./mutex/raymond.js')).raymond,
  'elected-lock': async () => (await import('./mutex/elected-lock/elected-lock.js')).electedLock,
  'register-lock': async () => (await import('./mutex/elected-lock/register-lock.js')).registerLock,
  // Election
  'ring-election': async () => (await import('./election/ring-election.js')).ringElection,
  'chang-roberts-plain': async () => (await import('./election/chang-roberts-plain.js')).changRobertsPlain,
  'chang-roberts-flag-on-initiate': async () => (await import('./election/chang-roberts-flag-on-initiate.js')).changRobertsFlagOnInitiate,
  'chang-roberts': async () => (await import('./election/chang-roberts.js')).changRoberts,
  'hirschberg-sinclair': async () => (await import('./election/hirschberg-sinclair.js')).hirschbergSinclair,
  'bully-always': async () => (await import('./election/bully-always.js')).bullyAlways,
  'bully-textbook': async () => (await import('./election/bully-textbook.js')).bullyTextbook,
  'bully': async () => (await import('./election/bully.js')).bully,
  'bidding': async () => (await import('./election/bidding.js')).bidding,
  'bidding-commit-reveal': async () => (await import('./election/bidding-commit-reveal.js')).biddingCommitReveal,
  'majority-election': async () => (await import('./election/majority/majority-election.js')).majorityElection,
  'register-election': async () => (await import('./election/register/register-election.js')).registerElection,
  // Stabilization and snapshots
  'k-state': async () => (await import('./stabilization/k-state.js')).kState,
  'chandy-lamport': async () => (await import('./snapshots/chandy-lamport.js')).chandyLamport,
  // Commit and consensus
  'two-phase-commit': async () => (await import('./consensus/two-phase-commit/two-phase-commit.js')).twoPhaseCommit,
  'paxos-forgetful': async () => (await import('./consensus/paxos/paxos.js')).paxosForgetful,
  'paxos-duelling': async () => (await import('./consensus/paxos/paxos.js')).paxosDuelling,
  'paxos': async () => (await import('./consensus/paxos/paxos.js')).paxos,
  // Replication
  'abd-no-write-back': async () => (await import('./replication/abd/abd-register.js')).abdNoWriteBack,
  'abd-register': async () => (await import('./replication/abd/abd-register.js')).abdRegister,
  'raft-eager-commit': async () => (await import('./replication/raft/raft.js')).raftEagerCommit,
  'raft': async () => (await import('./replication/raft/raft.js')).raft,
};

export async function loadAlgorithm(name: string): Promise<Algorithm> {
  if (Object.hasOwn(catalogue, name)) return catalogue[name]();
  const known = Object.keys(catalogue);
  throw new QuorateError(`There is no algorithm "${name}". ${suggest(name, known)}`);
}

export const loadCatalogue = (): Promise<Algorithm[]> =>
  Promise.all(Object.keys(catalogue).map(loadAlgorithm));

/** Charts that have changed since release 0.1.0, so that a trace from then may no longer replay. */
export const changedCharts: readonly string[] = [
  'elected-lock',
  'majority-election',
  'register-lock',
];
