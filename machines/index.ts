export { catalogue, loadAlgorithm, loadCatalogue } from './catalogue.js';
// Clocks
export { lamportClock } from './clocks/lamport-clock.js';
export { vectorClock } from './clocks/vector-clock.js';
export { causalBroadcast } from './clocks/causal-broadcast.js';
// Mutual exclusion
export { centralized, centralizedUnfair } from './mutex/centralized.js';
export { lamport, lamportOmitBoth, lamportOmitEarlier, lamportOmitLater } from './mutex/lamport.js';
export { ricartAgrawala } from './mutex/ricart-agrawala.js';
export { maekawaBasic } from './mutex/maekawa/basic.js';
export { maekawa, maekawaPublished } from './mutex/maekawa/maekawa.js';
export { raToken } from './mutex/ra-token.js';
export { tokenRing } from './mutex/token-ring/token-ring.js';
export { tokenRingAcks } from './mutex/token-ring/acks.js';
export { pingPong } from './mutex/ping-pong.js';
export {
  QUORUM_KINDS,
  quorums,
  type QuorumChoice,
  type QuorumKind,
} from './mutex/quorums/quorums.js';
export { raymond } from './mutex/raymond.js';
export { electedLock } from './mutex/elected-lock/elected-lock.js';
export { registerLock } from './mutex/elected-lock/register-lock.js';
// Election
export { ringElection } from './election/ring-election.js';
export { changRobertsPlain } from './election/chang-roberts-plain.js';
export { changRobertsFlagOnInitiate } from './election/chang-roberts-flag-on-initiate.js';
export { changRoberts } from './election/chang-roberts.js';
export { hirschbergSinclair } from './election/hirschberg-sinclair.js';
export { bullyAlways } from './election/bully-always.js';
export { bullyTextbook } from './election/bully-textbook.js';
export { bully } from './election/bully.js';
export { bidding } from './election/bidding.js';
export { biddingCommitReveal } from './election/bidding-commit-reveal.js';
export { majorityElection } from './election/majority/majority-election.js';
export { registerElection } from './election/register/register-election.js';
// Stabilization and snapshots
export { kState } from './stabilization/k-state.js';
export { chandyLamport } from './snapshots/chandy-lamport.js';
// Commit and consensus
export { twoPhaseCommit } from './consensus/two-phase-commit/two-phase-commit.js';
export { paxos, paxosDuelling, paxosForgetful } from './consensus/paxos/paxos.js';
// Replication
export { abdNoWriteBack, abdRegister } from './replication/abd/abd-register.js';
export { raft, raftEagerCommit } from './replication/raft/raft.js';
