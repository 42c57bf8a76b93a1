export { catalogue, loadAlgorithm, loadCatalogue } from './catalogue.js';
// Clocks
// Mutual exclusion
export { ricartAgrawala } from './mutex/ricart-agrawala.js';
// Election
// Stabilization and snapshots
