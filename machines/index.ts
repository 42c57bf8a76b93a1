export { catalogue, loadAlgorithm, loadCatalogue } from './catalogue.js';
// Clocks
// Mutual exclusion
export { centralized } from './mutex/centralized.js';
export { ricartAgrawala } from './mutex/ricart-agrawala.js';
export { electedLock } from './mutex/elected-lock.js';
// Election
export { majorityElection } from './election/majority-election.js';
// Stabilization and snapshots
