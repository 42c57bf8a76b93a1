/** One thread of the library's sweep. */
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { serveSeeds, type Assignment } from '../check/sweep/threads.js';
import { asAlgorithm } from '../core/index.js';

const { source, export: name, scenario } = workerData as Assignment;
const exports = createRequire(source)(source);
serveSeeds(parentPort!, asAlgorithm(name === undefined ? exports : exports[name]), scenario);
